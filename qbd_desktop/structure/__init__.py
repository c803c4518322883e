"""Samples to spectrograms, similarity and sections, as functions over arrays."""
