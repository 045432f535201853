"""Vectors, matrices and rotations as values. They also run as plain Python."""
