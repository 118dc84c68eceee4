"""Adapts pygls: plain JSON goes out, and each request sees the text that it was sent for."""

import asyncio
import json
import logging
import os
import re
import threading
from contextlib import suppress
from enum import Enum
from typing import Any

import attrs
from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
)

_CHUNK_BYTES = 2**20
_CONTENT_LENGTH = re.compile(rb"content-length:\s*(\d+)", re.IGNORECASE)
_logger = logging.getLogger("affine_lsp")


def plain_converter() -> Converter:
    """Passes untyped messages and unknown values of enumerations through, in both directions."""
    converter = converters.get_converter()
    for kind in (JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage):
        converter.register_unstructure_hook(kind, _envelope)
        converter.register_structure_hook(kind, _untyped)
    for known in types.ALL_TYPES_MAP.values():
        if isinstance(known, type) and issubclass(known, Enum):
            converter.register_structure_hook(known, _member_or_value)
            converter.register_unstructure_hook(known, lambda it: getattr(it, "value", it))
    return converter


def _envelope(message: Any) -> dict[str, Any]:
    members = attrs.asdict(message, recurse=False)
    return {k: v for k, v in members.items() if v is not None or k != "params"}


def _untyped(data: dict[str, Any], kind: Any) -> Any:
    return kind(**{name: data.get(name) for name in attrs.fields_dict(kind)})


def _member_or_value(value: object, enumeration: type[Enum]) -> object:
    """A later version of the protocol may add values, and they must survive a round trip."""
    try:
        return enumeration(value)
    except ValueError:
        return value


def _is_message(data: object) -> bool:
    if not isinstance(data, dict) or data.get("jsonrpc") != "2.0":
        return False
    if "method" in data:
        return isinstance(data["method"], str) and isinstance(data.get("id", 0), int | str)
    return "id" in data


class Protocol(LanguageServerProtocol):
    def get_message_type(self, method: str) -> type[Any] | None:
        kind = super().get_message_type(method)
        is_incoming = kind and types.message_direction(method) != "serverToClient"
        return kind if is_incoming and method != types.PROGRESS else None

    def get_result_type(self, method: str) -> type[Any] | None:
        return None

    def receive(self, body: bytes) -> None:
        """Handles one message. Left to pygls, a faulty request would never be answered."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError) as error:
            self._refuse(None, JsonRpcParseError(f"the message is not JSON: {error}"))
            return
        if not _is_message(data):
            request = data.get("id") if isinstance(data, dict) else None
            self._refuse(request, JsonRpcInvalidRequest("this is not a JSON-RPC 2.0 message"))
            return
        try:
            self._check_order(data.get("method"))
            self.handle_message(self.structure_message(data))
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._refuse(data["id"], error)
            elif isinstance(error, JsonRpcInvalidParams):
                _logger.warning("a malformed %s was dropped", data.get("method", "response"))

    def _check_order(self, method: str | None) -> None:
        if method in (None, types.EXIT):
            return
        if self._shutdown:
            raise JsonRpcInvalidRequest("the server has been shut down")
        if self._workspace is None and method != types.INITIALIZE:
            raise JsonRpcServerNotInitialized("`initialize` must come first")
        if self._workspace is not None and method == types.INITIALIZE:
            raise JsonRpcInvalidRequest("the server is already initialized")

    def _refuse(self, request: object, error: JsonRpcException) -> None:
        reason = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": request, "error": reason})


def hide_refusals() -> None:
    """pygls logs every error response, ContentModified too, as a failure with a traceback."""

    def is_failure(record: logging.LogRecord) -> bool:
        is_refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
        return not is_refusal and record.levelno >= logging.ERROR

    logging.getLogger("pygls.protocol.json_rpc").addFilter(is_failure)


def _standard_input() -> asyncio.StreamReader:
    """Reads it in a thread, which works for every kind of file."""
    reader, loop = asyncio.StreamReader(), asyncio.get_running_loop()

    def pump() -> None:
        with suppress(RuntimeError):  # The event loop may have ended.
            with suppress(OSError):
                while chunk := os.read(0, _CHUNK_BYTES):
                    loop.call_soon_threadsafe(reader.feed_data, chunk)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=pump, daemon=True).start()
    return reader


async def read_messages(protocol: Protocol) -> None:
    """Returns when standard input ends."""
    reader = _standard_input()
    with suppress(asyncio.IncompleteReadError):
        while True:
            length = _CONTENT_LENGTH.search(await reader.readuntil(b"\r\n\r\n"))
            body = await reader.readexactly(int(length[1])) if length else b""
            protocol.receive(body)
            # A request's handler must start before the next change is applied. Between changes
            # there is no pause, so that a burst of them is analysed once.
            if b'"id"' in body:
                await asyncio.sleep(0)
