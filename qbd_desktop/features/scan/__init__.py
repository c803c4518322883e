"""Finding files, listing their tags, and listening to them."""
