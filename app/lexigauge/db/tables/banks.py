import sqlalchemy as sa

from lexigauge.db.columns import Json, UtcTime, belongs_to, created_at, metadata, primary_key
from lexigauge.kit.tokens import new_id

banks = sa.Table(
    "banks",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    # Random, and new whenever the items or an active model change: the key of every in-process cache of a bank.
    sa.Column("revision", sa.Text, nullable=False, default=new_id),
    created_at(),
    sqlite_autoincrement=True,
)

# A row per revision of an item's text. Old revisions and deleted items stay, not `current`, for their answers' sake.
items = sa.Table(
    "items",
    metadata,
    primary_key(),
    belongs_to("bank_pk", "banks"),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False, server_default="1"),
    sa.Column("current", sa.Boolean, nullable=False, server_default=sa.true()),
    sa.Column("word", sa.Text),
    sa.Column("sentence", sa.Text),
    sa.Column("start", sa.Integer),
    sa.Column("options", Json, nullable=False, server_default="[]"),
    sa.Column("answer", sa.Integer),  # index into options
    sa.Column("sense", sa.Text),
    sa.Column("tags", Json, nullable=False, server_default="[]"),
    sa.Column("rank", sa.Integer),
    sa.Column("difficulty", sa.Double),  # as the author gave it; calibrated values belong to model versions
    sa.Column("extra", Json, nullable=False, server_default="{}"),
    sa.Column("status", sa.Text, nullable=False, server_default="active"),
    sa.Column("status_reason", sa.Text),
    sa.Column("rekeyed_at", UtcTime),  # calibrations older than this describe the wrong key
    created_at(),
    sa.UniqueConstraint("bank_pk", "id", "revision"),
    sqlite_autoincrement=True,
)
