"""Exact totals as Python holds them."""
