import sqlalchemy as sa

from lexigauge.db.columns import Json, belongs_to, created_at, metadata, primary_key

learners = sa.Table(
    "learners",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text),
    sa.Column("groups", Json, nullable=False, server_default="{}"),  # such as {"first_language": "es"}
    sa.Column("simulated", sa.Boolean, nullable=False, server_default=sa.false()),
    created_at(),
    sqlite_autoincrement=True,  # an erased learner's pk never comes to mean someone else
)

classes = sa.Table(
    "classes",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("teacher", sa.Text, index=True),
    sa.Column("simulated", sa.Boolean, nullable=False, server_default=sa.false()),
    created_at(),
)

class_members = sa.Table(
    "class_members",
    metadata,
    belongs_to("class_pk", "classes", primary_key=True),
    belongs_to("learner_pk", "learners", primary_key=True, index=True),
)
