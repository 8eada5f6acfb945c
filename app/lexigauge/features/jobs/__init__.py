"""Training jobs: asking for one, following it, running it."""
