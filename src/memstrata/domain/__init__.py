"""The rules of memory as pure functions and frozen values: no I/O, and the time is an argument."""
