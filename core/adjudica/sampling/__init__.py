"""Events out of core: reading them, what was covered, and the draw."""
