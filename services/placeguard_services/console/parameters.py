"""What pages and the API both accept, and its limits."""

from typing import Annotated, Literal

from fastapi import Depends, Query
from pydantic import BeforeValidator, Field, StringConstraints

from placeguard.events import MAX_ID_LENGTH, LabelName
from placeguard_services.console.reading import Search

PAGE = 50


def _digits(value: object) -> object:
    return str(value) if type(value) is int else value


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH), BeforeValidator(_digits)]
# In the query, since forms rewrite an id's line breaks and paths its dots and slashes.
TipId = Annotated[Id, Query(alias="id")]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
After = Annotated[str, Query(max_length=200, description="The `after` of the previous page.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]


async def _label(
    label: Annotated[Literal[LabelName, ""], Query(description="Only this label.")] = "",
) -> LabelName | None:
    return label or None


LabelFilter = Annotated[LabelName | None, Depends(_label)]


async def _tip_search(
    label: LabelFilter,
    q: Annotated[str, Query(max_length=500, description="Words in the text or the ids.")] = "",
) -> Search:
    return Search(q, label)


TipSearch = Annotated[Search, Depends(_tip_search)]


async def _log_search(
    search: TipSearch,
    moderator: Annotated[str, Query(max_length=MAX_ID_LENGTH, description="Only theirs.")] = "",
) -> Search:
    return Search(search.text, search.label, moderator)


LogSearch = Annotated[Search, Depends(_log_search)]
