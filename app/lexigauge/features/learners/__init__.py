"""Learners, and who may reach them."""
