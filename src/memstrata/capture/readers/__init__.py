"""Readers for what `ingest` takes in. Each turns one outside format into entries."""
