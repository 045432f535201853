"""Contacts in the real-time stepper: islands that touch take their substeps in lockstep."""
