"""Proposing tags, writing them with a journal, and undoing them."""
