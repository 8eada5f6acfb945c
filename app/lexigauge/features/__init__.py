"""One folder per feature: routes and tasks, then service, queries and schemas."""
