"""Bodies, their mass and their shapes."""
