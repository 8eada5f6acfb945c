import sqlalchemy as sa

from lexigauge.db.columns import UtcTime, belongs_to, metadata, primary_key

# One occasion on which a learner was tested: a session, or a dated group of imported answers.
sittings = sa.Table(
    "sittings",
    metadata,
    primary_key(),
    belongs_to("bank_pk", "banks"),
    belongs_to("learner_pk", "learners", index=True),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Index(None, "bank_pk", "learner_pk"),
)

responses = sa.Table(
    "responses",
    metadata,
    belongs_to("sitting_pk", "sittings", primary_key=True),
    belongs_to("item_pk", "items", primary_key=True),
    sa.Column("choice", sa.SmallInteger),  # index into the item's own order of options
    sa.Column("outcome", sa.SmallInteger, nullable=False),
    sa.Column("duration_ms", sa.Integer),
    sa.Column("answered_at", UtcTime),
    sqlite_with_rowid=False,
)
