"""Evaluates formulas with their time derivatives. It also runs as plain Python."""
