"""Playlists and journeys in the window."""
