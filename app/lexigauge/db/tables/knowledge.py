import sqlalchemy as sa

from lexigauge.db.columns import belongs_to, metadata

# Vectors and terms are little-endian float32.
learner_vectors = sa.Table(
    "learner_vectors",
    metadata,
    belongs_to("version_pk", "model_versions", primary_key=True),
    belongs_to("learner_pk", "learners", primary_key=True, index=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Column("stamp", sa.Text, nullable=False),  # sums up the answers that the vector rests on
)

# What the network says of each item, so that folding a learner in needs no worker.
item_terms = sa.Table(
    "item_terms",
    metadata,
    belongs_to("version_pk", "model_versions", primary_key=True),
    belongs_to("item_pk", "items", primary_key=True, index=True),
    sa.Column("terms", sa.LargeBinary, nullable=False),
)
