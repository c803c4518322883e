"""The SQLite file, and the modules that write its tables."""
