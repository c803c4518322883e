"""The search box and what it understood."""
