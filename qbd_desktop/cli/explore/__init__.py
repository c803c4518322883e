"""The commands that explore a library."""
