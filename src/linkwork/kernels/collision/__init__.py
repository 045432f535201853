"""Collision detection: which shapes may meet, where they do, and queries."""
