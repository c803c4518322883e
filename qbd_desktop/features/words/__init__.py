"""A track's words."""
