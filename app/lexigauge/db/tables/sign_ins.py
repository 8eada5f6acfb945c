import sqlalchemy as sa

from lexigauge.db.columns import UtcTime, metadata

sign_ins = sa.Table(
    "sign_ins",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),  # of the browser's cookie
    sa.Column("key_id", sa.Text, nullable=False),
    sa.Column("expires_at", UtcTime, nullable=False),
)
