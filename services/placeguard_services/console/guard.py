"""What every request passes through: the browser's security policy, and a quiet way to fail."""

import logging
import traceback
from collections.abc import Callable

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SAFE_METHODS = ("GET", "HEAD")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, refuse: Callable[[Request, int, str], Response]) -> None:
        self._app, self._refuse = app, refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started = Request(scope), False

        async def send_with_policy(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, headers = True, MutableHeaders(scope=message)
                headers.update(_HEADERS)
                # A static file's address changes with its contents.
                static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "max-age=86400" if static else "no-store"
            await send(message)

        answer = self._app
        if request.method not in SAFE_METHODS and _from_another_site(request):
            answer = self._refuse(request, 403, "This request came from another site.")
        try:
            return await answer(scope, receive, send_with_policy)
        except Exception as error:
            # The error's own message may quote an id or a tip.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames.rstrip())
        if not started:
            failure = self._refuse(request, 500, "The console failed. Its log says where.")
            await failure(scope, receive, send_with_policy)
        return None


def _from_another_site(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` only over HTTPS and to loopback. Programs send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
