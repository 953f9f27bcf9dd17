"""Reading and writing the kinds of file that several features share."""
