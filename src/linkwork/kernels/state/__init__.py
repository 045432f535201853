"""Moves the state of a world into plain words, and back."""
