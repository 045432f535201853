"""Springs and constant loads."""
