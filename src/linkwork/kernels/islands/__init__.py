"""Finding islands, loading them from the world, and solving their rows."""
