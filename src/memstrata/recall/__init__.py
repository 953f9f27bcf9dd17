"""Handing back the right part: search, load and injection."""
