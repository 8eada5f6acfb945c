"""Adaptive tests, the personal links that open them, and the scoring of a learner's sittings."""
