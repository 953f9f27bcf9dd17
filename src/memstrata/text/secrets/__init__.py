"""Finding secrets in text. Each module yields the spans of one kind."""
