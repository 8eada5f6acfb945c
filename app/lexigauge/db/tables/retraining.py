import sqlalchemy as sa

from lexigauge.db.columns import Json, Key, UtcTime, belongs_to, metadata, primary_key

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
    sa.Column("last_job", Key),  # the latest job when `answers` was counted
    sa.Column("answers", sa.BigInteger, nullable=False),
    sa.Column("checked_at", UtcTime, nullable=False),
    sa.UniqueConstraint("kind", "scope"),
)
