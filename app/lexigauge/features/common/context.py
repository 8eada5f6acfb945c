"""The resources that one process shares among its requests, jobs and commands."""

from dataclasses import dataclass
from functools import cached_property

from lexigauge.db.database import Database
from lexigauge.inference.client import InferenceClient
from lexigauge.kit.model_files import ModelFiles
from lexigauge.kit.settings import Settings


@dataclass
class Context:
    settings: Settings

    @cached_property
    def database(self) -> Database:
        return Database(self.settings.database_location())

    @cached_property
    def model_files(self) -> ModelFiles:
        return ModelFiles(self.settings.model_files_location())

    @cached_property
    def inference(self) -> InferenceClient:
        settings = self.settings
        return InferenceClient(settings.worker_urls, settings.worker_secret(), settings.worker_timeout_seconds)
