"""Lexigauge: find out in few questions which words, and which senses, a learner knows."""

__version__ = "0.1.0"
