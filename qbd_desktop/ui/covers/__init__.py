"""The grid of album covers."""
