"""Adding element by element across ranks."""
