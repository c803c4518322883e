"""Playlists: editing, ordering and exporting them, and planning journeys."""
