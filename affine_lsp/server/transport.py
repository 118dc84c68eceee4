"""pygls, adapted: plain JSON goes out, and each request sees the text that it was sent for."""

import asyncio
import logging
import os
import threading
from contextlib import suppress
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
)

_CHUNK_BYTES = 2**20


def plain_converter() -> Converter:
    """Passes the content of untyped messages through, in both directions."""
    converter = converters.get_converter()
    for kind in (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage):
        converter.register_unstructure_hook(kind, _envelope)
        converter.register_structure_hook(kind, _untyped)
    return converter


def _envelope(message: Any) -> dict[str, Any]:
    members = attrs.asdict(message, recurse=False)
    return {k: v for k, v in members.items() if v is not None or k != "params"}


def _untyped(data: dict[str, Any], kind: Any) -> Any:
    return kind(**{name: data.get(name) for name in attrs.fields_dict(kind)})


class Protocol(LanguageServerProtocol):
    def get_message_type(self, method: str) -> type[Any] | None:
        kind = super().get_message_type(method)
        is_incoming = kind and types.message_direction(method) != "serverToClient"
        return kind if is_incoming and method != types.PROGRESS else None

    def get_result_type(self, method: str) -> type[Any] | None:
        return None

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Left to pygls, a malformed request would never be answered."""
        try:
            return super().structure_message(data)
        except JsonRpcInvalidParams as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise


def hide_refusals() -> None:
    """pygls logs every error response, ContentModified too, as a failure with a traceback."""

    def is_failure(record: logging.LogRecord) -> bool:
        is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
        return not is_refusal and record.levelno >= logging.ERROR

    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_failure)


class Input(asyncio.StreamReader):
    """Standard input, whatever kind of file it is."""

    def __init__(self) -> None:
        super().__init__()
        self._follows_request = False
        loop = asyncio.get_running_loop()

        def pump() -> None:
            with suppress(RuntimeError):  # the loop has ended
                with suppress(OSError):
                    while chunk := os.read(0, _CHUNK_BYTES):
                        loop.call_soon_threadsafe(self.feed_data, chunk)
                loop.call_soon_threadsafe(self.feed_eof)

        threading.Thread(target=pump, daemon=True).start()

    async def readexactly(self, n: int) -> bytes:
        try:
            body = await super().readexactly(n)
        except asyncio.IncompleteReadError:
            return b""
        self._follows_request = b'"id"' in body
        return body

    async def readline(self) -> bytes:
        # A request's handler must start before the next change is applied. Between changes there
        # is no pause, so that a burst of them is analysed once.
        if self._follows_request:
            self._follows_request = False
            await asyncio.sleep(0)
        return await super().readline()
