"""Finding the memories that matter now. Start at `search.py`."""
