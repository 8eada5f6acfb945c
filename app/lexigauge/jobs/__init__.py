"""The durable job queue: rows of the `jobs` table, held by a worker under a lease."""
