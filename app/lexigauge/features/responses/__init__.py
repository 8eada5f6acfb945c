"""Learners' answers: reading them from files, storing them once, and giving them back."""
