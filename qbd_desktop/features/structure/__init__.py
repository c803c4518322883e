"""How a track is built: reading it, keeping its sections, and exporting them."""
