"""Every track in memory, as arrays, and what is derived from that."""
