"""The Duplicates, Damaged Files and Problems pages."""
