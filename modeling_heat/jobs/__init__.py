"""A whole run over a file or a data frame: read, judge, resume, and write the results."""
