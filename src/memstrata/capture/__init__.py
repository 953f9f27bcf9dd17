"""Taking in conversations, exports and notes."""
