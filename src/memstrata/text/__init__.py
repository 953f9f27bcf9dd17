"""Strings in, strings out: terms, sentences, passages and dates."""
