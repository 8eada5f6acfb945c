import sqlalchemy as sa

from lexigauge.db.columns import Key, UtcTime, belongs_to, created_at, metadata, primary_key

# The answers are in `responses`, under the session's sitting. Lists of items are packed 64-bit pks.
sessions = sa.Table(
    "sessions",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    belongs_to("sitting_pk", "sittings", unique=True),
    belongs_to("bank_pk", "banks"),
    sa.Column("token_digest", sa.Text, index=True),
    sa.Column("token_expires_at", UtcTime, nullable=False),
    sa.Column("version", Key),  # the calibration that it began with; null for none
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("shuffle_key", sa.Text, nullable=False),
    sa.Column("previous_theta", sa.Double),
    sa.Column("previous_se", sa.Double),
    sa.Column("seen", sa.LargeBinary, nullable=False),  # in the learner's recent sittings
    sa.Column("shown", sa.LargeBinary, nullable=False),  # in order; until it stops, the last one awaits its answer
    sa.Column("stop", sa.SmallInteger, nullable=False),
    sa.Column("stepped_at", UtcTime, nullable=False),
    created_at(),
    sa.Index(None, "bank_pk", "pk"),
)

personal_links = sa.Table(
    "personal_links",
    metadata,
    primary_key(),
    belongs_to("class_pk", "classes"),
    belongs_to("bank_pk", "banks"),
    belongs_to("learner_pk", "learners", index=True),
    sa.Column("digest", sa.Text, unique=True),  # null once revoked
    sa.Column("expires_at", UtcTime, nullable=False),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("session_pk", Key, sa.ForeignKey("sessions.pk", ondelete="SET NULL"), index=True),
    sa.UniqueConstraint("class_pk", "bank_pk", "learner_pk"),
)
