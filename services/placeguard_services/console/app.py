"""The web application: its routes, its probes, and how it says no."""

import logging
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from redis.exceptions import RedisClusterException, RedisError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from placeguard.errors import PlaceguardError
from placeguard.events import MAX_EVENT_BYTES
from placeguard.reports.page import CHART_STYLES
from placeguard.stream.engine import KafkaOutageError
from placeguard_services.console import api
from placeguard_services.console.backend import Backend, Console, is_api
from placeguard_services.console.guard import Guard
from placeguard_services.console.openapi import Problem, answer
from placeguard_services.console.pages import frame, moderation, reference, risk, sign_in

log = logging.getLogger(__name__)


def create_app(backend: Backend) -> FastAPI:
    app = FastAPI(
        title="Placeguard",
        version=version("placeguard"),
        # FastAPI's own pages load scripts from other hosts, and its traces would carry ids.
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    for router in api.ROUTERS:
        app.include_router(router)
    for pages in (sign_in, moderation, risk, reference):
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static/charts", StaticFiles(directory=CHART_STYLES.parent))
    app.mount("/static", StaticFiles(directory=frame.STATIC))

    @app.get("/healthz", include_in_schema=False)
    async def alive() -> Response:
        return PlainTextResponse("ok\n")

    @app.get("/readyz", include_in_schema=False)
    def ready(console: Console) -> Response:
        try:
            console.database.client.ping()
        except (RedisError, RedisClusterException):
            return PlainTextResponse("Redis does not answer\n", 503)
        return PlainTextResponse("ok\n")

    expected = HTTPException, RequestValidationError, PlaceguardError
    for kind in (*expected, RedisError, RedisClusterException):
        app.add_exception_handler(kind, lambda request, error: _refuse(request, *_explain(error)))
    app.add_middleware(RequestBodyLimitMiddleware, MAX_EVENT_BYTES)
    app.add_middleware(Guard, _refuse)
    return app


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        names = [part for part in problem["loc"] if isinstance(part, str)]
        return 422, f"{'.'.join(names[1:] or names)}: {problem['msg']}"
    if isinstance(error, KafkaOutageError):
        log.error("%s", error)
        return 503, "Kafka did not confirm that. Look at the tip again, and try once more."
    if isinstance(error, PlaceguardError):
        return 422, str(error)
    log.error("Redis failed with %s", type(error).__name__)
    return 503, "Redis does not answer. Try again in a moment."


def _refuse(request: Request, status: int, message: str) -> Response:
    if is_api(request):
        response = answer(Problem(message.encode(errors="replace").decode()), status)
    elif status == 401:
        response = sign_in.ask(request)
    else:
        response = frame.page(request, "problem.html", status, code=status, message=message)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
