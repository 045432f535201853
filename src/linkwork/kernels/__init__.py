"""Compiled code. It knows only records and tables; `engine` is its one door from Python."""
