"""The Python library: `Memstrata` and its groups, the user view, and the async face."""
