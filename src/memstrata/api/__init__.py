"""The calls that span several features."""
