"""The mathematics of contact that both steppers share: points, cones, and their solver."""
