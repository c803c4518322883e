"""The Duplicates and Problems pages."""
