"""The Duplicates and Damaged Files pages."""
