"""The API's description. FastAPI knows the requests; the answers are msgspec's to describe."""

from typing import Any

import msgspec
from fastapi import FastAPI, Response
from msgspec import Struct

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_answers: list[Any] = []


class Problem(Struct):
    """Why a request was refused, in one line."""

    error: str


def answer(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def answers(kind: Any) -> dict[int | str, Schema]:
    """The `responses` of a route that answers with this type."""
    _answers.append(kind)
    return {
        200: {"content": _content(kind)},
        "default": {"description": "Refused or failed", "content": _content(Problem)},
    }


def _content(kind: Any) -> Schema:
    [schema], _ = msgspec.json.schema_components([kind], ref_template=_REFERENCE)
    return {"application/json": {"schema": schema}}


def document(app: FastAPI) -> Schema:
    described = app.openapi()
    _, schemas = msgspec.json.schema_components([*_answers, Problem], ref_template=_REFERENCE)
    components = {
        "schemas": described["components"]["schemas"] | schemas,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return described | {"components": components, "security": [{"token": []}]}
