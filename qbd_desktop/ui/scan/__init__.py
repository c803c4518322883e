"""Scans, folders and problems in the window."""
