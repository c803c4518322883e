"""Looking after the collection."""
