"""Snapshots, and what is built on them. The format is described in docs/state.md.

A snapshot has a *manifest*, which says what Python holds of a world, and *tables*, which are the
kernels' records by the names of their fields. New fields of those records are saved by themselves.
`tables.py` says what each may hold, and `kinds.py` lists the rest.
"""
