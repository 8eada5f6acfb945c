"""Retraining without being asked: on a schedule, or after enough new answers."""
