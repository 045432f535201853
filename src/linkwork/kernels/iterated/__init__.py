"""The solver for meshed islands: joints as stiff springs, visited one after another."""
