"""Users' files as tables. What is clear is read, what is unclear is asked, and every guess is shown."""
