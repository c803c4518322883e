"""Look-ups of what the public says about artists and albums, and who is who."""
