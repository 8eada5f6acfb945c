"""Rules for Korean text. Nothing here imports torch, so the API process may use it."""
