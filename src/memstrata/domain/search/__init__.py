"""From text to terms, and from candidates to a ranking."""
