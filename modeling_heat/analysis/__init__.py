"""Judged reviews to themes, aspects and findings."""
