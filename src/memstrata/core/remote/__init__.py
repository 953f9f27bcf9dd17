"""Working against a server: which one, the connection to it, and the calls that it takes."""
