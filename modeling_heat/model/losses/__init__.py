"""What training minimises: the single losses, and their weighted sum."""
