"""Editing, proposing, writing and undoing tags."""
