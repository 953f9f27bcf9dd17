"""The REST routes. Each takes the caller's context, calls a service and shapes the reply."""
