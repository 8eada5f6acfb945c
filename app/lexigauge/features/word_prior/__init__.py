"""How hard words are before anyone has answered them."""
