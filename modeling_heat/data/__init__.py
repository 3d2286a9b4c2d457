"""Corpora and users' files, as examples."""
