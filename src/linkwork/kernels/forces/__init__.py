"""Forces that are given by formulas, for both steppers."""
