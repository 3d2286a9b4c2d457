"""Users' files as tables. The reader shows each guess that it makes, and stops where a file is ambiguous."""
