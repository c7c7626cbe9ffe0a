"""Measurements. `python -m benchmarks` runs those that need no real chat model."""
