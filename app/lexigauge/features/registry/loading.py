"""Getting a version's files onto a worker."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexigauge.features.common.context import Context
from lexigauge.features.registry.kinds import ModelSource
from lexigauge.features.registry.service import get_version
from lexigauge.kit.scratch import scratch_folder


@contextmanager
def open_model(context: Context, scope: str, version_id: int | None) -> Iterator[ModelSource]:
    with context.database.read() as connection:
        version = None if version_id is None else get_version(connection, version_id)
    with scratch_folder() as folder:
        if version:
            context.model_files.fetch(version.files, folder)
        yield ModelSource(context=context, scope=scope, version=version, folder=folder)
