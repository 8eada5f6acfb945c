"""The resources that one process shares among its requests, jobs and commands."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from lexigauge.db.database import Database
from lexigauge.kit.settings import Settings

if TYPE_CHECKING:  # most commands need neither, and they are slow to import
    from lexigauge.inference.client import InferenceClient
    from lexigauge.kit.model_files import ModelFiles


@dataclass
class Context:
    settings: Settings

    @cached_property
    def database(self) -> Database:
        return Database(self.settings.database_location())

    @cached_property
    def model_files(self) -> "ModelFiles":
        from lexigauge.kit.model_files import ModelFiles

        return ModelFiles(self.settings.model_files_location())

    @cached_property
    def inference(self) -> "InferenceClient":
        from lexigauge.inference.client import InferenceClient

        settings = self.settings
        return InferenceClient(settings.worker_urls, settings.worker_secret(), settings.worker_timeout_seconds)
