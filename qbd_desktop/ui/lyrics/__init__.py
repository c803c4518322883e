"""The Lyrics panel, and asking for transcriptions."""
