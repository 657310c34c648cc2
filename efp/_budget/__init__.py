"""Conservation budgets."""
