"""Random secrets and ids."""

import hashlib
import secrets


def new_id() -> str:
    return secrets.token_hex(8)


def new_secret(prefix: str) -> str:
    """The prefix tells a reader, and a secret scanner, what the secret opens."""
    return f"{prefix}_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    """What is stored in place of a secret. 256 random bits cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
