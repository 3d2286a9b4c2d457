"""Recipes, batches and the Trainer run."""
