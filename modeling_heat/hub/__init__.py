"""The model card, and uploading."""
