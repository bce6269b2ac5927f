"""Settings of the console."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, IPvAnyNetwork, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from placeguard.errors import PlaceguardError
from placeguard.settings.section import Section

Role = Literal["moderate", "risk", "lookup", "classify"]
ROLES: tuple[Role, ...] = get_args(Role)
SHORTEST_SECRET = 16


class Token(Section):
    """A secret, whom it stands for and what they may do."""

    name: str = Field(pattern=r"^[\w.@+-]{1,64}$")
    roles: frozenset[Role]
    secret: SecretStr

    @field_validator("secret")
    @classmethod
    def _long_enough(cls, secret: SecretStr) -> SecretStr:
        if len(secret) < SHORTEST_SECRET:
            raise PlaceguardError(
                f"setting console.tokens: a secret needs at least {SHORTEST_SECRET} characters; "
                "make one with `openssl rand -hex 24`"
            )
        return secret

    @model_validator(mode="before")
    @classmethod
    def _parse(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if value.count(":") < 2:
            raise PlaceguardError("setting console.tokens: write each as NAME:ROLE,ROLE:SECRET")
        name, roles, secret = (part.strip() for part in value.split(":", 2))
        return {"name": name, "roles": roles.replace(",", " ").split(), "secret": secret}


class ConsoleSettings(Section):
    """The `[console]` table."""

    host: str = "127.0.0.1"
    """The address that the console listens on."""
    port: int = Field(default=8400, ge=0, le=65535)
    """Its port. 0: any."""
    tokens: Annotated[list[Token], NoDecode] = []  # noqa: RUF012
    """`NAME:ROLE,ROLE:SECRET` each; in a variable, separated by semicolons."""
    proxy_header: str | None = None
    """The header in which a proxy names the person whom it has signed in."""
    proxy_networks: list[IPvAnyNetwork] = []  # noqa: RUF012
    """The addresses from which that header is believed, such as `["10.0.0.5/32"]`."""
    proxy_roles: dict[str, list[Role]] = {}  # noqa: RUF012
    """The roles of each name in that header. `"*"` stands for all other names."""
    session_hours: float = Field(default=12, gt=0, le=8760)
    """How long a sign-in lasts."""
    simulated: bool = False
    """Whether every page says that it shows simulated data."""

    @field_validator("tokens", mode="before")
    @classmethod
    def _split_tokens(cls, value: object) -> object:
        return [t for t in value.split(";") if t.strip()] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({token.secret for token in self.tokens}) < len(self.tokens):
            raise PlaceguardError("setting console.tokens: two tokens have the same secret")
        if self.proxy_header and not (self.proxy_networks and self.proxy_roles):
            raise PlaceguardError(
                "setting console.proxy_header also needs proxy_networks and proxy_roles"
            )
        return self
