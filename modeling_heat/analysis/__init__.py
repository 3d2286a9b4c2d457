"""A file of reviews to results, a summary and a report."""
