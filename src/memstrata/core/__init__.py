"""What every feature shares: who is asking, and the one way to read and write."""
