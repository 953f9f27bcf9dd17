"""Deciding, with no model, whether a memory bears on a prompt."""
