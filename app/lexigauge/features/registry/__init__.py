"""Versions of every kind of model: stored, promoted and rolled back one way."""
