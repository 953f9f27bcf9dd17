"""The embedder and the language models."""
