"""The connection to a client: reading its body, noticing that it has gone, and sending it an error."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .limits import BODY_SECONDS, TooLargeError

_LINGER_SECONDS = 3
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Upload:
    """A request's body as it arrives."""

    def __init__(self, request: Request) -> None:
        self._request, self._finished = request, False

    async def _next_chunk(self) -> bytes:
        message = await self._request.receive()
        self._finished = not message.get("more_body")
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        return message.get("body", b"")

    async def read(self, limit: int) -> bytes:
        declared, content = int(self._request.headers.get("content-length", 0)), bytearray()
        async with asyncio.timeout(BODY_SECONDS):
            while max(declared, len(content)) <= limit:
                if self._finished:
                    return bytes(content)
                content += await self._next_chunk()
        raise TooLargeError(f"The body is over the limit of {limit:,} bytes. Split the request.")

    async def while_connected(self, work: Coroutine[Any, Any, str]) -> str:
        """The result of `work`, which is cancelled if the client disconnects. Call it once the body is read."""
        working, watching = asyncio.create_task(work), asyncio.create_task(self._disconnection())
        try:
            await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise ClientDisconnect
            return working.result()
        finally:
            working.cancel()
            watching.cancel()

    async def _disconnection(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass

    async def discard(self) -> None:
        with suppress(TimeoutError, ClientDisconnect):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self._finished:
                    await self._next_chunk()


class ErrorResponse(Response):
    """`{"error": cause}`, sent at once.

    The exchange then stays open while the rest of the body is thrown away. Closing on a client that is still sending
    would give it a reset connection in place of the answer.
    """

    def __init__(self, status: int, cause: str, upload: Upload) -> None:
        super().__init__(json.dumps({"error": cause}), status, _HEADERS.get(status), "application/json")
        self._upload = upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        await self._upload.discard()
        await send({"type": "http.response.body"})
