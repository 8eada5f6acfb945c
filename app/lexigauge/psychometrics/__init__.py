"""Item response theory on arrays. Knows no database and no HTTP."""
