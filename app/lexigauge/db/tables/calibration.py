import sqlalchemy as sa

from lexigauge.db.columns import Json, belongs_to, metadata

# In the database rather than in model files, so that tests and reports go on without a worker.
item_estimates = sa.Table(
    "item_estimates",
    metadata,
    belongs_to("version_pk", "model_versions", primary_key=True),
    belongs_to("item_pk", "items", primary_key=True, index=True),
    sa.Column("answers", sa.Integer, nullable=False),
    sa.Column("discrimination", sa.Double, nullable=False),
    sa.Column("difficulty", sa.Double, nullable=False),
    sa.Column("guessing", sa.Double, nullable=False),
    sa.Column("ability_mean", sa.Double, nullable=False),
    sa.Column("ability_sd", sa.Double, nullable=False),
    sa.Column("slope_variance", sa.Double, nullable=False),
    sa.Column("covariance", sa.Double, nullable=False),
    sa.Column("intercept_variance", sa.Double, nullable=False),
    sa.Column("miskeyed", sa.Boolean, nullable=False),
    sa.Column("predicted", sa.Double),  # the difficulty that its text suggests
    sa.Column("report", Json, nullable=False),
    sa.Column("analysis", Json, nullable=False),  # points of its observed curve, and who chose which option
)
