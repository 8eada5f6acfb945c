import sqlalchemy as sa

from lexigauge.db.columns import Json, belongs_to, created_at, metadata, primary_key

essays = sa.Table(
    "essays",
    metadata,
    primary_key(),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    belongs_to("learner_pk", "learners", nullable=True, index=True),  # null for one that has only a level
    sa.Column("language", sa.Text, nullable=False, index=True),
    sa.Column("written", sa.Date),
    sa.Column("prompt", sa.Text),
    sa.Column("level", sa.Text),  # "B1" or "3"
    sa.Column("digest", sa.Text, nullable=False, unique=True),  # of learner, language, date and text
    sa.Column("score", sa.Double),
    sa.Column("scored_by", sa.Text),
    sa.Column("learned", sa.Text),  # what the model that scored it had learned: "time" or "level"
    sa.Column("profile", Json),
    created_at(),
    sa.Column("text", sa.Text, nullable=False),  # last, so that SQLite reads the others without passing over it
    sqlite_autoincrement=True,  # a score that arrives late never lands on another essay
)
