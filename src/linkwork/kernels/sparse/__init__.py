"""Block-sparse symmetric systems: ordering, factoring and solving."""
