import sqlalchemy as sa

from lexigauge.db.columns import Json, UtcTime, belongs_to, created_at, metadata, primary_key

retraining_rules = sa.Table(
    "retraining_rules",
    metadata,
    primary_key(),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("scope", sa.Text, nullable=False),
    belongs_to("bank_pk", "banks", nullable=True),
    sa.Column("options", Json),  # null for those of the active version
    sa.Column("every_hours", sa.Double),
    sa.Column("after_answers", sa.Integer),
    sa.Column("checked_at", UtcTime, nullable=False),
    created_at(),
    sa.UniqueConstraint("kind", "scope"),
)
