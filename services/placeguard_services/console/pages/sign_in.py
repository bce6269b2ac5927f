"""Signing in and out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from placeguard_services.console.access import SESSION_COOKIE
from placeguard_services.console.backend import Anyone, Backend, Console
from placeguard_services.console.moderator import Moderator
from placeguard_services.console.pages.frame import Back, address_of, page, redirect, tabs_of

router = APIRouter()


def ask(request: Request) -> Response:
    """The form in place of a page, to which it then leads."""
    back = address_of(request) if request.method == "GET" else "/"
    return page(request, "sign_in.html", 401, back=back, problem="")


@router.get("/")
async def start(person: Anyone) -> Response:
    return redirect(tabs_of(person)[0].path)


@router.get("/sign-in")
def follow_link(request: Request, backend: Console, token: str = "") -> Response:
    """Only the link's own token works here. Lasting ones must stay out of browsers' histories."""
    if backend.gate.is_link(token):
        return _enter(request, backend, token, "/")
    problem = "That link does not work. Each run prints a new one." if token else ""
    return page(request, "sign_in.html", 401 if token else 200, back="/", problem=problem)


@router.post("/sign-in")
def sign_in(
    request: Request, backend: Console, token: Annotated[str, Form()] = "", back: Back = "/"
) -> Response:
    return _enter(request, backend, token, back)


@router.post("/sign-out")
def sign_out(request: Request, backend: Console, person: Anyone) -> Response:
    Moderator(person, backend.database, backend.publish).leave()
    backend.gate.sign_out(request)
    response = redirect("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _enter(request: Request, backend: Backend, token: str, back: str) -> Response:
    if not (cookie := backend.gate.sign_in(token)):
        return page(request, "sign_in.html", 401, back=back, problem="That token is not known.")
    response = redirect(back)
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(SESSION_COOKIE, cookie, httponly=True, secure=secure, samesite="lax")
    return response
