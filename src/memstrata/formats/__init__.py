"""Readers and writers of files: no store, no clock."""
