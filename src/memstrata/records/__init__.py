"""What becomes of memories and projects: editing, fading and erasure."""
