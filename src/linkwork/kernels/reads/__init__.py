"""Readings of a world. None of them changes what the next step does."""
