"""Pictures of worlds and of their runs: the viewer, its export, and plots."""
