"""The model as Hugging Face users meet it: the pipeline, loading, exporting, the card and pushing."""
