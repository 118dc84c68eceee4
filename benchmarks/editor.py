"""The least editor that can time a language server: no threads, no protocol library."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any

import psutil

Json = dict[str, Any]
URI = "file:///benchmark/model.mlir"
_CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {
            "dataSupport": True,
            "disabledSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    }
}


class Editor:
    def __init__(self, command: Sequence[str]) -> None:
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests = self._version = 0
        self.is_analysing = False
        self.replies: dict[int, Json] = {}  # those that nobody has taken yet, by the request
        self._lines: list[str] = []
        result = self.request("initialize", {"processId": None, "capabilities": _CAPABILITIES})
        self._is_incremental = result["capabilities"]["textDocumentSync"]["change"] == 2
        self._send(method="initialized", params={})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self._server.kill()
        self._server.communicate()

    def _send(self, **message: Any) -> float:
        """Returns when it began to write: encoding the message is not the server's time."""
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        began = time.perf_counter()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()
        return began

    def _read_until(self, is_awaited: Callable[[Json], bool]) -> Json:
        output = self._server.stdout
        assert output
        while True:
            headers = dict(line.split(b":", 1) for line in iter(self._header, b""))
            message: Json = json.loads(output.read(int(headers[b"Content-Length"])))
            if "method" not in message:
                self.replies[message["id"]] = message
            elif message["method"] == "affineLsp/status" and message["params"]["uri"] == URI:
                self.is_analysing = message["params"]["state"] == "analysing"
            if is_awaited(message):
                return message

    def _header(self) -> bytes:
        assert self._server.stdout
        if not (line := self._server.stdout.readline()):
            raise RuntimeError(f"{self._server.args!r} ended")
        return line.strip()

    def notify(self, method: str, params: Json) -> float:
        return self._send(method=method, params=params)

    def begin(self, method: str, params: Json) -> int:
        """Sends a request without waiting for it, and returns its id."""
        self._requests += 1
        self._send(id=self._requests, method=method, params=params)
        return self._requests

    def reply_to(self, request: int) -> Json:
        if request not in self.replies:
            self._read_until(lambda _: request in self.replies)
        return self.replies.pop(request)

    def request(self, method: str, params: Json) -> Any:
        reply = self.reply_to(self.begin(method, params))
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def open(self, text: str) -> float:
        self._lines = [f"{line}\n" for line in text.split("\n")]
        document = {"uri": URI, "languageId": "mlir", "version": self._version, "text": text}
        return self._send(method="textDocument/didOpen", params={"textDocument": document})

    def hover(self, line: int, column: int) -> Any:
        position = {"line": line, "character": column}
        params = {"textDocument": {"uri": URI}, "position": position}
        return self.request("textDocument/hover", params)

    def code_actions(self, line: int, column: int) -> Any:
        position = {"line": line, "character": column}
        params = {"textDocument": {"uri": URI}, "range": {"start": position, "end": position}}
        return self.request("textDocument/codeAction", params | {"context": {"diagnostics": []}})

    def change(self, first: int, count: int, text: str) -> float:
        """Replaces lines, and returns when it began to."""
        self._version += 1
        start, end = ({"line": line, "character": 0} for line in (first, first + count))
        self._lines[first : first + count] = text.splitlines(keepends=True)
        change = {"range": {"start": start, "end": end}, "text": text}
        params = {
            "textDocument": {"uri": URI, "version": self._version},
            "contentChanges": [change if self._is_incremental else {"text": "".join(self._lines)}],
        }
        return self._send(method="textDocument/didChange", params=params)

    def replace_lines(
        self, first: int, count: int, text: str, is_awaited: Callable[[list[Json]], bool]
    ) -> float:
        """The seconds until diagnostics that `is_awaited` accepts are published for the result."""
        has_heard = False

        def is_answer(message: Json) -> bool:
            nonlocal has_heard
            method, published = message.get("method"), message.get("params", {})
            if method == "affineLsp/status" and not self.is_analysing and has_heard:
                raise RuntimeError(f"the edit on line {first + 1} did not give its diagnostic")
            if method != "textDocument/publishDiagnostics" or published["version"] != self._version:
                return False
            has_heard = True
            return is_awaited(published["diagnostics"])

        began = self.change(first, count, text)
        self._read_until(is_answer)
        return time.perf_counter() - began

    def await_idle(self) -> None:
        if self.is_analysing:
            self._read_until(lambda _: not self.is_analysing)

    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self._server.pid)
        return [server, *server.children(recursive=True)]

    def megabytes(self) -> float:
        """Resident, in the server and all its children."""
        return float(sum(process.memory_info().rss for process in self.processes())) / 1e6
