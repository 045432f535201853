"""Joints, their directions and their drives."""
