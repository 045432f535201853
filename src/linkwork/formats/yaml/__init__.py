"""Linkwork's own model format: FreeDyn 2's YAML, extended."""
