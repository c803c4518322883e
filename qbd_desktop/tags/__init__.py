"""Reading and safe writing of tags."""
