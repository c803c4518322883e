"""QBD: query a music library by description."""
