"""One module of tables per area. A change here needs a migration."""
