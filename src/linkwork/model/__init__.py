"""What users hold: the world and the things in it. All input is checked here."""
