"""The use cases, a folder each."""
