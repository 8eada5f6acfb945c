"""Banks and their items."""
