"""What LSP 3.17 and JSON-RPC ask of every server."""

import subprocess
import sys

import pytest
from lsprotocol import types

from tests.server import kernels
from tests.server.editor import LITERALS, SECONDS, started
from tests.server.raw import ask, raw_server, receive, send, send_bytes

DOCUMENT = {"uri": "untitled:k"}
LOAD = {"line": 3, "character": 10}


def open_file(server, text):
    """Returns its first diagnostics."""
    item = DOCUMENT | {"languageId": "mlir", "version": 1, "text": text}
    send(server, method="textDocument/didOpen", params={"textDocument": item})
    published = receive(server, lambda m: m.get("method") == "textDocument/publishDiagnostics")
    return published["params"]["diagnostics"]


def test_each_faulty_message_gets_its_error_and_the_server_goes_on():
    with raw_server() as server:
        send(server, method="textDocument/didClose", params={"textDocument": DOCUMENT})
        assert ask(server, "shutdown")["error"]["code"] == -32002
        assert "result" in ask(server, "initialize", {"capabilities": {}})
        assert ask(server, "initialize", {"capabilities": {}})["error"]["code"] == -32600
        for body, code, request in [
            (b'{"jsonrpc": "2.0", "id": 1, "method"', -32700, None),
            (b"\xff\xfe\xfd", -32700, None),
            (b"", -32700, None),
            (b"[]", -32600, None),
            (b'{"id": 7, "method": "shutdown"}', -32600, 7),
            (b'{"jsonrpc": "2.0", "id": 8, "method": 1}', -32600, 8),
        ]:
            send_bytes(server, body)
            reply = receive(server)
            assert (reply["error"]["code"], reply["id"]) == (code, request)
        assert ask(server, "textDocument/hover", {"position": 3})["error"]["code"] == -32602
        assert ask(server, "textDocument/unknown", {})["error"]["code"] == -32601
        assert ask(server, "shutdown")["result"] is None
        hover = {"textDocument": DOCUMENT, "position": LOAD}
        assert ask(server, "textDocument/hover", hover)["error"]["code"] == -32600
        send(server, method="exit")
        assert server.wait(SECONDS) == 0


def test_unknown_values_of_enumerations_are_tolerated_and_kept():
    text_document = {
        "publishDiagnostics": {"tagSupport": {"valueSet": [1, 2, 3]}},
        "hover": {"contentFormat": ["asciidoc", "plaintext", "markdown"]},
        "documentSymbol": {"symbolKind": {"valueSet": [12, 99]}},
        "codeAction": LITERALS | {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    }
    capabilities = {
        "textDocument": text_document,
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "ask"}},
    }
    with raw_server() as server:
        result = ask(server, "initialize", {"capabilities": capabilities, "trace": "compact"})
        assert result["result"]["capabilities"]["positionEncoding"] == "utf-8"
        ours, dead = open_file(server, kernels.REDUNDANT + kernels.DEAD_STORE)
        assert (dead["tags"], "relatedInformation" in ours) == ([1], False)

        place = {"textDocument": DOCUMENT, "position": LOAD}
        assert ask(server, "textDocument/hover", place)["result"]["contents"]["kind"] == "plaintext"
        completion = ask(server, "textDocument/completion", place | {"context": {"triggerKind": 9}})
        assert "result" in completion

        ours["tags"] = [7]
        foreign = {"range": ours["range"], "message": "theirs", "tags": [3], "severity": 5}
        context = {"diagnostics": [foreign, ours], "triggerKind": 3}
        params = {"textDocument": DOCUMENT, "range": ours["range"], "context": context}
        action = ask(server, "textDocument/codeAction", params)["result"][0]
        resolved = ask(server, "codeAction/resolve", action)["result"]
        assert resolved["diagnostics"] == [ours]
        assert resolved["edit"]["changes"]


async def test_a_client_without_literals_gets_commands_and_bare_diagnostics():
    capabilities = {
        "workspace": {"applyEdit": True},
        "textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [2]}}},
    }
    async with started(capabilities) as editor:
        buffer = editor.open(kernels.REDUNDANT + kernels.DEAD_STORE)
        assert [(d.tags, d.related_information) for d in await buffer.diagnostics()] == [
            (None, None)
        ] * 2
        first, *others = await buffer.actions("affine.load", "%y")
        assert {type(action) for action in (first, *others)} == {types.Command}
        command = types.ExecuteCommandParams(first.command, first.arguments)
        await editor.workspace_execute_command_async(command)
        assert buffer.text == kernels.FORWARDED + kernels.DEAD_STORE


async def test_a_client_that_drops_data_gets_its_edits_at_once():
    actions = LITERALS | {"resolveSupport": {"properties": ["edit"]}}
    async with started({"textDocument": {"codeAction": actions}}) as editor:
        buffer = editor.open(kernels.REDUNDANT)
        action, *_ = await buffer.actions("affine.load", "%y")
        assert action.data is None
        await buffer.run(action)
        assert buffer.text == kernels.FORWARDED


@pytest.mark.parametrize("flag", ["--clientProcessId={}", "--clientProcessId {}"])
def test_the_server_ends_with_the_process_that_its_flag_names(flag):
    waiting = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with waiting as editor, raw_server(*flag.format(editor.pid).split()) as server:
        assert "result" in ask(server, "initialize", {"processId": None, "capabilities": {}})
        editor.kill()
        editor.wait()
        assert server.wait(SECONDS) == 1
