"""Turning text into vectors, in process or at an endpoint."""
