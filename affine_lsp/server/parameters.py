"""Checks the parameters of our own requests and commands, for which pygls has no types."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from affine_lsp.server.conversion import Converter


def member(params: Any, kind: type, *path: str | int) -> Any:
    """Returns the value at `path`, which must be of this kind."""
    try:
        for key in path:
            params = params[key]
    except (LookupError, TypeError):
        params = None
    if not isinstance(params, kind):
        raise JsonRpcInvalidParams(f"`{'.'.join(map(str, path))}` is missing or has the wrong type")
    return params


def offset_member(params: Any, converter: Converter, *path: str | int) -> int:
    """Returns the position at `path`, as an offset in the text."""
    line, character = (max(member(params, int, *path, key), 0) for key in ("line", "character"))
    return converter.lines.offset(line, character, converter.encoding)


def progress_token(params: Any) -> int | str | None:
    """Returns the token of the bar that the client shows for this request, if it has one."""
    token = params.get("workDoneToken")
    return token if isinstance(token, int | str) else None
