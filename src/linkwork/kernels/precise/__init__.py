"""The precise stepper: implicit Lie-group integrators on the joints' manifold."""
