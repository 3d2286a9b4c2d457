"""All that depends on a text's language: telling which it is, and its sentences, words, dates and column names."""
