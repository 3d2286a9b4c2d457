"""Metrics, and scoring a model on examples."""
