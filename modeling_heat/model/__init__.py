"""The network in PyTorch: its config, tokenizer, layers and losses."""
