import sqlalchemy as sa

from lexigauge.db.columns import Key, UtcTime, belongs_to, created_at, metadata, primary_key

# A file or JSON batch of answers.
imports = sa.Table(
    "imports",
    metadata,
    primary_key(),
    belongs_to("bank_pk", "banks"),
    sa.Column("staging_at", UtcTime, index=True),  # when its last chunk was written; null once it is visible
    created_at(),
    sqlite_autoincrement=True,
)

# One occasion on which a learner was tested: a session, or a dated group of imported answers.
# While its import is under way it has no bank and no learner, so that no query through either finds its answers.
sittings = sa.Table(
    "sittings",
    metadata,
    primary_key(),
    belongs_to("bank_pk", "banks", nullable=True),
    belongs_to("learner_pk", "learners", nullable=True, index=True),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("label", sa.Text),  # the importer's name for it, such as "pretest"
    sa.Column("import_pk", Key),  # the last import that added to it; null for a session
    sa.Column("staged_learner", sa.Text),  # the learner's id, until the import is visible
    sa.Index(None, "bank_pk", "learner_pk"),
    sqlite_autoincrement=True,
)

responses = sa.Table(
    "responses",
    metadata,
    belongs_to("sitting_pk", "sittings", primary_key=True),
    belongs_to("item_pk", "items", primary_key=True),
    # Earlier answers to the item in this sitting. Sessions ask an item once; imported practice may not.
    sa.Column("repeat", sa.Integer, primary_key=True, default=0, server_default="0"),
    sa.Column("choice", sa.SmallInteger),  # index into the item's own order of options
    sa.Column("written", sa.Text),  # what was chosen, where the item has no options
    sa.Column("outcome", sa.SmallInteger, nullable=False),
    sa.Column("duration_ms", sa.Integer),
    sa.Column("answered_at", UtcTime),
    sa.Column("import_pk", Key),
    sqlite_with_rowid=False,
)
