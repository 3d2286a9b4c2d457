"""The web server around the page: the few routes that its scripts call, and what it refuses."""

import re
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import gradio as gr
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from ..errors import HeatError
from . import exports
from .corrections import Correction, CorrectionChange, apply_change, saved_corrections
from .folder import explained
from .markup import asset, part
from .page import build_page
from .runs import Runner

# Gradio's other routes take uploads, and serve or fetch files from anywhere that it allows. The page needs none.
_UNUSED_ROUTE = re.compile(r"/gradio_api/(?!(queue/(join|data)|heartbeat/\w+|info/?|app_id/?)$)")
_UPLOAD = ".upload-"
_ONLY_THIS_SERVER = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def create_app(runner: Runner, hosts: Sequence[str] = ("127.0.0.1", "localhost")) -> FastAPI:
    """`hosts` are the names by which the page may be reached."""
    app, folder = FastAPI(openapi_url=None), runner.folder
    for unfinished in folder.path.glob(f"{_UPLOAD}*"):  # left by an app that was killed
        shutil.rmtree(unfinished, ignore_errors=True)

    @app.get("/work/status")
    def status() -> dict[str, Any]:
        run, work = runner.state(), folder.read()
        return {
            "sentence": part("next_step", run, work, folder.overview.exists()),
            "progress": [run.done, run.total] if run.state == "running" else None,
            "work": f"{_version(folder.work_file)} {run.state == 'running' or _version(folder.run_file)}",
            "report": _version(folder.overview),
            "corrections": _version(folder.corrections),
        }

    @app.put("/work/exports")
    async def upload(name: str, request: Request) -> dict[str, str]:
        with TemporaryDirectory(prefix=_UPLOAD, dir=folder.path) as scratch:
            with (path := Path(scratch, exports.file_name(name))).open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > exports.MAX_BYTES:
                        raise HeatError(f"{path.name} {exports.TOO_LARGE}")
                    file.write(chunk)
            return {"message": await run_in_threadpool(add, path)}

    def add(path: Path) -> str:
        with runner.idle():
            message = exports.add_export(folder, path)
            runner.dismiss()
        return message

    @app.get("/work/corrections")
    def corrections() -> list[Correction]:
        return saved_corrections(folder)

    @app.patch("/work/corrections")
    def correct(change: CorrectionChange) -> list[Correction]:
        return apply_change(folder, change)

    @app.exception_handler(HeatError)
    @app.exception_handler(OSError)
    def refuse(request: Request, error: HeatError | OSError) -> Response:
        return JSONResponse({"message": explained(error)}, 400)

    @app.middleware("http")
    async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        host, origin, path = request.headers.get("host"), request.headers.get("origin"), request.scope["path"]
        if _UNUSED_ROUTE.match(path) or (origin and urlsplit(origin).netloc != host):
            return PlainTextResponse("This app answers only its own page.", 403)
        response = await respond(request)
        response.headers["Content-Security-Policy"] = _ONLY_THIS_SERVER
        if path.startswith("/work/"):
            response.headers["Cache-Control"] = "no-store"
        return response

    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    app.mount("/work/results", StaticFiles(directory=folder.results))
    fonts: Any = [gr.themes.Font("system-ui"), gr.themes.Font("sans-serif")]
    return gr.mount_gradio_app(
        app,
        build_page(runner),
        "/",
        theme=gr.themes.Default(primary_hue="blue", font=fonts, font_mono=fonts),
        css=asset("page.css"),
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
    )


def _version(file: Path) -> str:
    """It changes whenever the file is replaced, and is empty while there is none."""
    try:
        return str(file.stat().st_mtime_ns)
    except FileNotFoundError:
        return ""
