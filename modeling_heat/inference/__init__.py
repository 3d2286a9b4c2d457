"""Texts to results, on numpy and tokenizers alone: passages, batches, decoding, and the ONNX backend."""
