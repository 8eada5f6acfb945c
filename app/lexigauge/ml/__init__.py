"""Neural models. Knows no database and no HTTP."""
