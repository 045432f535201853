"""Trees of bodies in joint coordinates. Every pass takes time linear in the links."""
