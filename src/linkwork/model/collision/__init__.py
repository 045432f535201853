"""The shapes that collide, the rules between them, and queries."""
