"""A reader for each kind of file. `tables/reading.py` chooses among them."""
