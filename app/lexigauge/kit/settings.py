"""Settings, read from `LEXIGAUGE_*` environment variables. docs/settings.md describes each."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from lexigauge.kit.default_models import DEFAULT_NLI_MODEL
from lexigauge.kit.errors import InvalidInputError

CommaSeparated = Annotated[list[str], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEXIGAUGE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(Path("~/.lexigauge"), validate_default=True)
    database_url: SecretStr | None = None
    model_files_url: str | None = None
    worker_urls: CommaSeparated = ["http://127.0.0.1:8001"]
    worker_token: SecretStr | None = Field(None, min_length=16)
    worker_timeout_seconds: float = Field(120, gt=0)
    nli_model: str = DEFAULT_NLI_MODEL
    job_lease_seconds: float = Field(30, ge=2)
    cors_origins: CommaSeparated = []
    requests_per_address: int = Field(20_000, ge=1)
    requests_per_session: int = Field(2_000, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("worker_urls", "cors_origins", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return [part.strip().rstrip("/") for part in value.split(",")] if isinstance(value, str) else value

    def make_home(self) -> Path:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home

    def database_location(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{quote(bytes(self.make_home() / 'lexigauge.db'))}"

    def model_files_location(self) -> str:
        return self.model_files_url or str(self.home / "models")

    def worker_secret(self) -> str:
        """The token that was set, or else a random one that the processes sharing this home agree on."""
        if self.worker_token:
            return self.worker_token.get_secret_value()
        path = self.make_home() / "worker-token"
        if not path.exists():
            # Linking publishes the file whole, and only the first of several starting processes succeeds.
            with tempfile.NamedTemporaryFile("w", dir=self.home) as draft, suppress(FileExistsError):
                print(secrets.token_urlsafe(32), file=draft, flush=True)
                os.link(draft.name, path)
        return path.read_text().strip()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInputError(f"LEXIGAUGE_{str(first['loc'][0]).upper()}: {first['msg']}") from None
