"""Keeping a stack in order: maintenance, epochs and checks."""
