"""The sidebar, which says which tracks the window shows."""
