"""Trees of reduced joints, as users hold them."""
