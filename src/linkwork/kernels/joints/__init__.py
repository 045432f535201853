"""What joints measure, and the forces along their directions. Every stepper shares this."""
