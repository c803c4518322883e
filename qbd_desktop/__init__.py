"""QBD: query a music library by description."""

__version__ = "0.1.0"
