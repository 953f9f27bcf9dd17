"""Editing, fading and erasing memories, and managing projects."""
