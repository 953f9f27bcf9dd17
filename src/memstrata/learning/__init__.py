"""Drawing new memories from old ones, and keeping a stack in order."""
