"""The `qbd` command."""
