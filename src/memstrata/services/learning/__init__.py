"""Drawing new memories from old ones, with a language model or without."""
