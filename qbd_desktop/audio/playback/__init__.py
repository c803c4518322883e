"""Playing files through the sound device."""
