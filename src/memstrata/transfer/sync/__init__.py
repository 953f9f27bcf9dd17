"""Keeping the stacks of several machines in step through a folder."""
