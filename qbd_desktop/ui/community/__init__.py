"""Look-ups in the window: consent, progress, an artist's page and its namesakes."""
