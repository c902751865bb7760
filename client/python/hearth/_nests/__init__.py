"""Loop nests: writing one, and calling it."""
