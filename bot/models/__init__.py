"""Calling the model endpoint: retries, fallbacks, routing and budgets."""
