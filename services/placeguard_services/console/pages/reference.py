"""The API's reference, drawn from its OpenAPI document."""

from fastapi import APIRouter, Request, Response

from placeguard_services.console import openapi
from placeguard_services.console.backend import Anyone
from placeguard_services.console.pages.frame import page

router = APIRouter()


@router.get("/docs")
def reference(request: Request, _: Anyone) -> Response:
    document, origin = openapi.document(request.app), str(request.base_url).rstrip("/")
    return page(request, "reference.html", document=document, origin=origin)


@router.get("/api/openapi.json")
def openapi_document(request: Request, _: Anyone) -> Response:
    return openapi.answer(openapi.document(request.app))
