"""Whole files under inspection: their faults and levels, and whether two hold the same audio."""
