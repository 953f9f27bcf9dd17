"""`memstrata hook`: what a client calls at each moment of a conversation."""
