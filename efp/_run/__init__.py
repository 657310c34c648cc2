"""The routes that a plan takes."""
