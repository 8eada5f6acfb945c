"""Wiring of the worker: inference and jobs."""
