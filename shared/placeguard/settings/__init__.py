"""Settings, from options, `PLACEGUARD_*` variables and a TOML file, in that order of precedence."""

import difflib
import os
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import platformdirs
from pydantic import (
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NoDecode,
    SettingsConfigDict,
    SettingsError,
)

from placeguard.errors import PlaceguardError
from placeguard.regions import Region, parse_regions
from placeguard.settings.console import ConsoleSettings
from placeguard.settings.moderation import ModerationSettings
from placeguard.settings.risk import RiskSettings
from placeguard.settings.section import Section
from placeguard.settings.stream import GroupSettings, WorkerSettings
from placeguard.topics import Topic

PREFIX = "PLACEGUARD_"


class Settings(Section):
    kafka: str = "127.0.0.1:9092"
    """Bootstrap servers, separated by commas."""
    kafka_options: dict[str, str | int | bool] = Field(default={}, repr=False)
    """librdkafka properties for every client, such as `security.protocol`."""
    redis: SecretStr = SecretStr("redis://127.0.0.1:6379")
    """A `redis://`, `rediss://` or `unix://` URL. For a cluster, any one node."""
    redis_prefix: str = Field(default="placeguard", pattern=r"^[\w.:-]+$")
    """The start of every Redis key."""
    redis_shards: int = Field(default=64, ge=1, le=4096)
    """How many hash tags keys are spread over. Fixed when the store is first used."""
    redis_timeout_seconds: float = Field(default=10, gt=0)
    """How long a Redis call may take before it is tried again."""
    erasure_key: SecretStr | None = Field(default=None, min_length=16)
    """The secret that tombstones are hashed with. Unset: the contents of `erasure_key_file`."""
    erasure_key_file: Path = Field(
        default_factory=lambda: platformdirs.user_state_path("placeguard") / "erasure.key"
    )
    """Made on first use. Unset: `erasure.key` in the user's state folder."""
    retention_days: float | None = Field(default=None, gt=0)
    """Check-ins and tips older than this are removed. Unset: kept until erased."""
    retention_sweep_seconds: float = Field(default=3600, gt=0)
    """The time between searches for expired data."""
    regions: Annotated[list[str], NoDecode] = []  # noqa: RUF012
    """`NAME=LAT,LON,RADIUS_KM,TIMEZONE` each; in a variable, separated by semicolons."""
    topics: dict[Topic, str] = {}  # noqa: RUF012
    """Other names for topics, such as `checkins = "visits.v2"`."""
    fields: dict[Topic, dict[str, str]] = {}  # noqa: RUF012
    """Per incoming topic, the dotted path of each field, such as `user_id = "actor.id"`."""

    groups: GroupSettings = GroupSettings()
    worker: WorkerSettings = WorkerSettings()
    moderation: ModerationSettings = ModerationSettings()
    risk: RiskSettings = RiskSettings()
    console: ConsoleSettings = ConsoleSettings()

    @field_validator("regions", mode="before")
    @classmethod
    def _split_regions(cls, value: object) -> object:
        return [r for r in value.split(";") if r.strip()] if isinstance(value, str) else value

    @field_validator("regions")
    @classmethod
    def _check_regions(cls, value: list[str]) -> list[str]:
        parse_regions(value)
        return value

    @field_validator("topics", "kafka_options", mode="before")
    @classmethod
    def _restore_punctuation(cls, value: object, info: ValidationInfo) -> object:
        """A variable's name cannot hold the `-` of a topic or the `.` of a Kafka property."""
        if not isinstance(value, dict):
            return value
        if info.field_name == "topics":
            return {key.replace("_", "-"): item for key, item in value.items()}
        return {k if "." in k else k.replace("_", "."): v for k, v in _flatten(value)}

    @model_validator(mode="after")
    def _check_topics(self) -> Self:
        [(name, uses)] = Counter(map(self.topic_name, Topic)).most_common(1)
        if uses > 1:
            raise PlaceguardError(f"setting topics: two topics are named {name}")
        return self

    @property
    def parsed_regions(self) -> list[Region]:
        return parse_regions(self.regions)

    def topic_name(self, topic: Topic) -> str:
        return self.topics.get(topic, topic.value)

    def group_id(self, worker: str) -> str:
        return str(getattr(self.groups, worker.replace("-", "_")))


class _Variables(BaseSettings, Settings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_nested_delimiter="__")


def load_settings(config: Path | None = None, **options: Any) -> Settings:
    """Read the settings. `options` win, except where None; a table is given as a dict.

    The file is `config`, else the one that `PLACEGUARD_CONFIG` names, else there is none.
    """
    _refuse_misspelt_variables()
    path = config or os.environ.get(f"{PREFIX}CONFIG")
    try:
        file = tomllib.loads(Path(path).read_text("utf-8-sig")) if path else {}
        variables = EnvSettingsSource(_Variables, env_ignore_empty=True)()
        return Settings.model_validate(_overlay(_overlay(file, variables), options))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise PlaceguardError(f"{path} is not valid TOML: {error}") from None
    except SettingsError as error:
        raise PlaceguardError(f"a {PREFIX} variable is not valid JSON: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(str(part) for part in problem["loc"] if part != "[key]")
        if problem["type"] == "extra_forbidden":
            raise _unknown_setting(name, name) from None
        raise PlaceguardError(f"setting {name}: {problem['msg']}") from None


def _overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(below := merged.get(key, {}), dict):
            merged[key] = _overlay(below, value)
        elif value is not None:
            merged[key] = value
    return merged


def _flatten(table: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flatten(value, f"{path}{key}.")
        else:
            yield path + key, value


def _closest_setting(name: str) -> str | None:
    names = [name for name, _ in _flatten(Settings().model_dump())]
    return next(iter(difflib.get_close_matches(name, names, cutoff=0.8)), None)


def _unknown_setting(spelt: str, name: str) -> PlaceguardError:
    closest = _closest_setting(name)
    if closest and spelt.startswith(PREFIX):
        closest = PREFIX + closest.upper().replace(".", "__")
    hint = f"did you mean {closest}?" if closest else "see docs/configuration.md"
    return PlaceguardError(f"there is no setting {spelt}; {hint}")


def _refuse_misspelt_variables() -> None:
    """Only near misses count: Kubernetes sets `PLACEGUARD_*` variables of its own for services."""
    for variable, value in os.environ.items():
        name = variable.removeprefix(PREFIX).lower().replace("__", ".")
        if (
            variable.startswith(PREFIX)
            and name.partition(".")[0] not in Settings.model_fields
            and "service_" not in name
            and not value.startswith("tcp://")
            and _closest_setting(name)
        ):
            raise _unknown_setting(variable, name)
