"""Other programs' libraries: their stars, plays and playlists."""
