import sqlalchemy as sa

from lexigauge.db.columns import Json, Key, UtcTime, belongs_to, created_at, metadata, primary_key

_RUNNING = sa.text("state = 'running'")
_ACTIVE = sa.text("active")

# `scope` is what a model is for: a bank's id, or a language.
jobs = sa.Table(
    "jobs",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    belongs_to("bank_pk", "banks", nullable=True),
    sa.Column("options", Json, nullable=False),
    sa.Column("queue", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, server_default="queued", index=True),
    sa.Column("progress", sa.Double, nullable=False, server_default="0"),
    sa.Column("stage", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("attempt", sa.Integer, nullable=False, server_default="0"),
    sa.Column("lost_workers", sa.Integer, nullable=False, server_default="0"),
    sa.Column("heartbeat_at", UtcTime),
    sa.Column("checkpoint", Json),
    sa.Column("version", Key),
    created_at(),
    sa.Column("finished_at", UtcTime),
    sa.Index(
        "one_running_job_per_model", "kind", "scope", unique=True, sqlite_where=_RUNNING, postgresql_where=_RUNNING
    ),
)

model_versions = sa.Table(
    "model_versions",
    metadata,
    primary_key(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    belongs_to("bank_pk", "banks", nullable=True),
    sa.Column("active", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("replaced", Key),  # the version that was active before: where a rollback goes
    sa.Column("decision", sa.Text, nullable=False),
    sa.Column("options", Json, nullable=False),
    sa.Column("metrics", Json, nullable=False),
    sa.Column("details", Json, nullable=False),
    sa.Column("files", Json, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),  # when training began to read its data
    created_at(),
    sa.Index("one_active_version", "kind", "scope", unique=True, sqlite_where=_ACTIVE, postgresql_where=_ACTIVE),
    sqlite_autoincrement=True,
)
