"""The routes, the page and the OpenAPI docs."""

import asyncio
import logging
import mimetypes
import secrets
import traceback
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from ..errors import HeatError
from ..inference.predictor import BasePredictor
from . import schemas
from .batcher import Batcher
from .limits import BODY_SECONDS, QUEUED_FULL_REQUESTS, BusyError, Limits, TooLargeError
from .transport import ErrorResponse, Upload
from .work import read_work

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'none'"}
_SMALL_BODY = 4096  # bytes; a smaller body is checked at once, which is quicker than handing it to a thread
_STATUSES = {TooLargeError: 413, BusyError: 503}

logger = logging.getLogger(__name__)


class _Service:
    def __init__(self, predictor: BasePredictor, limits: Limits, token: str | None, threads: int) -> None:
        self.predictor, self.limits, self.token = predictor, limits, token
        self.batcher = Batcher(predictor, threads, QUEUED_FULL_REQUESTS * limits.max_pairs)
        self.in_flight = 0

    async def respond(self, request: Request, route: str) -> Response:
        upload = Upload(request)
        if not self.is_allowed(request):
            return ErrorResponse(
                401, "This server requires its token, in the header 'Authorization: Bearer TOKEN'.", upload
            )
        if self.in_flight >= self.limits.max_queue:
            return ErrorResponse(503, f"The queue is full, at {self.in_flight} requests. Try again shortly.", upload)
        self.in_flight += 1
        try:
            content = await upload.read(self.limits.max_body_bytes)
            return Response(await upload.while_connected(self._answer(content, route)), media_type="application/json")
        except HeatError as error:
            return ErrorResponse(_STATUSES.get(type(error), 400), str(error), upload)
        except (TimeoutError, ClientDisconnect):
            return ErrorResponse(408, f"The body did not arrive within {BODY_SECONDS} seconds.", upload)
        except Exception as error:  # its message may quote a text, so the log gets only its type and its place
            logger.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            return ErrorResponse(500, f"The server failed on this request ({type(error).__name__}).", upload)
        finally:
            self.in_flight -= 1

    def is_allowed(self, request: Request) -> bool:
        if self.token is None:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), self.token.encode())

    async def _answer(self, content: bytes, route: str) -> str:
        arguments = content, route, self.predictor, self.limits
        work = read_work(*arguments) if len(content) <= _SMALL_BODY else await asyncio.to_thread(read_work, *arguments)
        return await self.batcher.answer(work)


def create_app(predictor: BasePredictor, limits: Limits, token: str | None = None, threads: int = 1) -> FastAPI:
    """An ASGI app that runs up to `threads` batches at a time."""
    service = _Service(predictor, limits, token, threads)
    app = FastAPIOffline(
        title="heat-absa",
        version=version("heat-absa"),
        summary="Aspect-level sentiment analysis with HEAT.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".html", "text/html")):
        mimetypes.add_type(media_type, suffix)  # the Windows registry may say text/plain, which browsers do not run
    app.mount("/page", StaticFiles(directory=_PAGE))
    authorize_button = [] if token is None else [Depends(HTTPBearer(auto_error=False))]

    @app.post("/predict", dependencies=authorize_button, **schemas.PREDICT)
    async def predict(request: Request) -> Response:
        """A verdict for each aspect, with the words behind it. By default, the model's own that the text mentions."""
        return await service.respond(request, "predict")

    @app.post("/extract", dependencies=authorize_button, **schemas.EXTRACT)
    async def extract(request: Request) -> Response:
        """Every opinion in the text, with no aspect named."""
        return await service.respond(request, "extract")

    @app.post("/statements", dependencies=authorize_button, **schemas.STATEMENTS)
    async def statements(request: Request) -> Response:
        """The problems, requests and praise in the text. A model that cannot read them answers 400."""
        return await service.respond(request, "statements")

    @app.get("/health")
    async def health(request: Request) -> dict[str, Any]:
        """The server's state, its limits and what its model can do. Only `aspects` needs the token."""
        return {
            "status": "ok",
            "backend": predictor.backend.name,
            "extracts_opinions": predictor.settings.extracts_opinions,
            "reads_statements": bool(predictor.settings.statement_size),
            "takes_any_aspect": predictor.settings.aspect_encoding != "table",
            "aspects": predictor.settings.aspects if service.is_allowed(request) else None,
            "requires_token": token is not None,
            "queue": service.in_flight,
            "limits": limits._asdict(),
        }

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_POLICY)

    return app
