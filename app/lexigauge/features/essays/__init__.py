"""Learners' essays: storing them, putting them in order, and following a writing score over time."""
