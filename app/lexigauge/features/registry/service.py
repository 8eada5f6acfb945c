"""Storing, finding, promoting and rolling back versions."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from lexigauge.db.tables.models import model_versions as versions
from lexigauge.features.access import audit
from lexigauge.features.access.caller import SYSTEM, Caller
from lexigauge.features.banks.service import mark_changed
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.registry.kinds import Trained, get_kind
from lexigauge.features.registry.promotion import decide
from lexigauge.features.registry.schemas import ModelVersion
from lexigauge.jobs.queue import Attempt
from lexigauge.kit.errors import ConflictError, NotFoundError
from lexigauge.kit.model_files import StoredFolder

_ACTIVE = (versions.c.kind == sa.bindparam("kind")) & (versions.c.scope == sa.bindparam("scope")) & versions.c.active


def active_version(connection: sa.Connection, kind: str, scope: str) -> ModelVersion | None:
    row = connection.execute(sa.select(versions).where(_ACTIVE), {"kind": kind, "scope": scope}).first()
    return ModelVersion.model_validate(row) if row else None


def active_version_id(connection: sa.Connection, kind: str, scope: str) -> int | None:
    version_id: int | None = connection.scalar(sa.select(versions.c.pk).where(_ACTIVE), {"kind": kind, "scope": scope})
    return version_id


def get_version(connection: sa.Connection, version_id: int) -> ModelVersion:
    row = connection.execute(sa.select(versions).where(versions.c.pk == version_id)).first()
    if row is None:
        raise NotFoundError(f"there is no model version {version_id}")
    return ModelVersion.model_validate(row)


def list_versions(
    connection: sa.Connection, page: PageRequest, kind: str | None = None, scope: str | None = None
) -> Page[ModelVersion]:
    filters = {name: value for name, value in (("kind", kind), ("scope", scope)) if value}
    query = sa.select(versions).filter_by(**filters)
    return fetch_page(connection, query, versions.c.pk, page, ModelVersion.model_validate, newest_first=True)


def store_version(
    connection: sa.Connection, attempt: Attempt, trained: Trained, files: StoredFolder, started_at: datetime
) -> int:
    """Add a finished job's version, and make it active if it earns that."""
    kind = get_kind(attempt.kind)
    has_active = active_version_id(connection, kind.name, attempt.scope) is not None
    faces_shipped = not has_active and kind.has_shipped(attempt.scope)
    has_rival = has_active or faces_shipped or kind.has_fallback
    decision = decide(trained.comparison, has_rival=has_rival, must_beat=faces_shipped or kind.must_beat_active)
    insert = versions.insert().values(
        kind=kind.name,
        scope=attempt.scope,
        bank_pk=attempt.bank_pk,
        decision=f"{'Made active' if decision.promote else 'Not made active'}: {decision.reason}.",
        options=attempt.options,
        metrics=_plain_json(trained.metrics),
        details=_plain_json(trained.details),
        files=files,
        started_at=started_at,
    )
    version_id: int = connection.execute(insert.returning(versions.c.pk)).scalar_one()
    if trained.write_rows:
        trained.write_rows(connection, version_id)
    if decision.promote:
        promote(connection, SYSTEM, version_id)
    return version_id


def _plain_json(values: dict[str, Any]) -> Any:
    return from_json(to_json(values, inf_nan_mode="null", fallback=lambda array: array.tolist()))


def promote(connection: sa.Connection, caller: Caller, version_id: int) -> ModelVersion:
    version = get_version(connection, version_id)
    if not version.active:
        previous = _deactivate(connection, version)
        connection.execute(versions.update().where(versions.c.pk == version_id).values(active=True, replaced=previous))
        audit.record(connection, caller, "model.promote", kind=version.kind, scope=version.scope, version=version_id)
        if on_promotion := get_kind(version.kind).on_promotion:
            on_promotion(connection, version)
    return get_version(connection, version_id)


def roll_back(connection: sa.Connection, caller: Caller, kind: str, scope: str) -> ModelVersion | None:
    """Undo the latest promotion. Undoing the first leaves the model as it was before any training."""
    version = active_version(connection, get_kind(kind).name, scope)
    if version is None:
        raise ConflictError(f'no {kind} version is active for "{scope}", so there is nothing to roll back')
    _deactivate(connection, version)
    connection.execute(versions.update().where(versions.c.pk == version.id).values(replaced=None))
    connection.execute(versions.update().where(versions.c.pk == version.replaced).values(active=True))
    audit.record(connection, caller, "model.roll_back", kind=kind, scope=scope, version=version.id)
    return active_version(connection, kind, scope)


def _deactivate(connection: sa.Connection, sibling: ModelVersion) -> int | None:
    if sibling.bank_pk is not None:
        mark_changed(connection, sibling.bank_pk)
    active = versions.update().filter_by(kind=sibling.kind, scope=sibling.scope, active=True)
    previous: int | None = connection.scalar(active.values(active=False).returning(versions.c.pk))
    return previous
