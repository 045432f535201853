"""The viewer that runs a world while it is watched."""
