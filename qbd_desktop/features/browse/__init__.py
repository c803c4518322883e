"""Looking through the library: by artist, composer, genre and folder, and by cover."""
