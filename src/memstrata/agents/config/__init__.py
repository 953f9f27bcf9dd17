"""What a client's settings hold for memstrata, and how those files are read and changed."""
