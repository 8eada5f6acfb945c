"""What the tables have in common."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from lexigauge.kit.clock import now
from lexigauge.kit.discovery import import_matching

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# Only a column declared INTEGER, which has 64 bits there, is SQLite's row id.
Key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Json = sa.JSON(none_as_null=True)


class UtcTime(sa.TypeDecorator[datetime]):
    """Takes and gives aware times. SQLite would otherwise drop the zone without converting."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and in_utc(value)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and in_utc(value)


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def primary_key() -> sa.Column[int]:
    """`pk` is ours and stays inside; `id` is the name that callers use."""
    return sa.Column("pk", Key, primary_key=True)


def belongs_to(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference whose row is deleted with its owner. Erasing a learner or a bank rests on this."""
    options.setdefault("nullable", False)
    return sa.Column(name, Key, sa.ForeignKey(f"{table}.pk", ondelete="CASCADE"), **options)


def created_at() -> sa.Column[datetime]:
    return sa.Column("created_at", UtcTime, nullable=False, default=now)


def all_tables() -> sa.MetaData:
    list(import_matching("lexigauge.db.tables.*"))
    return metadata
