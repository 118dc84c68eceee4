"""The protocol byte by byte, for what a well-behaved client library would never send."""

import json
import subprocess
from contextlib import contextmanager

from tests.server.editor import SERVE


@contextmanager
def raw_server(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SERVE, *arguments], **pipes) as server:
        try:
            yield server
        finally:
            server.kill()


def send_bytes(server, body):
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def send(server, **message):
    send_bytes(server, json.dumps({"jsonrpc": "2.0", **message}).encode())


def receive(server, is_awaited=lambda message: "method" not in message):
    """Returns the next message that is awaited: by default, a response."""
    while True:
        length = int(server.stdout.readline().split(b":")[1])
        while server.stdout.readline().strip():
            pass
        if is_awaited(message := json.loads(server.stdout.read(length))):
            return message


def ask(server, method, params=None):
    send(server, id=method, method=method, params=params)
    return receive(server)
