"""The worker's client and its batcher."""
