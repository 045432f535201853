"""The real-time stepper: RATTLE, with substeps that each island chooses."""
