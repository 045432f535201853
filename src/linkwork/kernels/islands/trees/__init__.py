"""A reduced tree as one more kind of body in an island."""
