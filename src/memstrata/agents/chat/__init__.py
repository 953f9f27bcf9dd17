"""A conversation with the bound model, and the terminal that it is held in."""
