"""Child processes, pools, locks, progress, the memo and the log. It knows nothing of music."""
