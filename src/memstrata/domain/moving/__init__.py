"""The rules of export, import and merge."""
