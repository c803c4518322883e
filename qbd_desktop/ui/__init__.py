"""Qt windows and item models. The only package that imports Qt."""
