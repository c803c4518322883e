"""Axes, the map, basis words, reviews and ratings: functions over arrays and text."""
