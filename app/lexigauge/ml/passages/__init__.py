"""Judging statements against a passage."""
