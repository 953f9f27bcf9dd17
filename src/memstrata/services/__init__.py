"""Use cases, one to a file. Each takes a `Context` and owns its transaction."""
