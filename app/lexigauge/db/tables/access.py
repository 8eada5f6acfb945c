import sqlalchemy as sa

from lexigauge.db.columns import Json, UtcTime, created_at, metadata, primary_key

api_keys = sa.Table(
    "api_keys",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("name", sa.Text),
    # Classes belong to this name, not to the key, so that a lost key can be replaced.
    sa.Column("teacher", sa.Text),
    sa.Column("banks", Json),  # bank ids; null for every bank
    created_at(),
    sa.Column("revoked_at", UtcTime),
)

audit_events = sa.Table(
    "audit_events",
    metadata,
    primary_key(),
    created_at(),
    sa.Column("actor", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("subject", Json, nullable=False),
)
