"""The rules of the pipeline, extraction and consolidation."""
