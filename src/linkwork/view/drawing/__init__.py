"""Turns the states of a world into coloured solids. It knows no browser."""
