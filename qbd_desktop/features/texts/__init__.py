"""What the words on a track mean: its title, album, comments, captions and note."""
