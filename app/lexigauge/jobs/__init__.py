"""Durable queues, through DBOS."""
