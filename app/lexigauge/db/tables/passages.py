import sqlalchemy as sa

from lexigauge.db.columns import Json, belongs_to, created_at, metadata, primary_key

passages = sa.Table(
    "passages",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),  # a digest of the text
    sa.Column("text", sa.Text, nullable=False),
    created_at(),
)

passage_statements = sa.Table(
    "passage_statements",
    metadata,
    belongs_to("passage_pk", "passages", primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),  # a digest of the text
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("truth", sa.Boolean, nullable=False),
)

synonym_sets = sa.Table("synonym_sets", metadata, primary_key(), sa.Column("words", Json, nullable=False))
