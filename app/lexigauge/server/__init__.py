"""Wiring of the API process."""
