"""Turning files, pictures and voice notes into what a model can read."""
