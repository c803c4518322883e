"""The player that every view shares, and its bar."""
