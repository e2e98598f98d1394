"""A stand-in for TypeSafe's service on loopback, for the real SDK to call. It counts what it is asked."""

import json
import socket
import struct
import threading
import time
from collections import Counter
from contextlib import suppress
from copy import copy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy-key"
MODEL = "jev-1.13.0"
TOKENS = 400


def reply(choice, probabilities, *, model=MODEL, tokens=TOKENS):
    answer = {"type": "choice", "choice": choice, "confidence": 0.123, "probabilities": probabilities}
    return {"model": model, "answers": {"category": answer}, "usage": {"input_tokens": tokens, "output_tokens": 9}}


class Call(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        service, size = self.server.service, int(self.headers["Content-Length"])
        if len(data := self.rfile.read(size)) < size:
            return
        self.body = json.loads(data)
        self.text = self.body["state"]
        with service.lock:
            service.seen[self.text] += 1
            self.at, self.number, self.attempt = time.monotonic(), len(service.calls), service.seen[self.text]
            # A copy, since one handler serves all the requests of its connection.
            service.calls.append(copy(self))
        service.behave(self)

    def answer(self, **options):
        """The category that the text begins with, at the probability that it ends with (`bug 17 @0.8`), or 0.9."""
        names = list(self.body["questions"]["category"]["criteria"])
        choice = next((name for name in names if self.text.startswith(name)), names[0])
        top = float(self.text.rpartition("@")[2]) if " @" in self.text else 0.9
        self.send(200, reply(choice, dict.fromkeys(names, (1 - top) / (len(names) - 1)) | {choice: top}, **options))

    def send(self, status, body=None, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"x-typesafe-request-id": "req-1"} if headers is None else headers).items():
            self.send_header(name, value)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()
        self.close_connection = True

    def hang_up(self, after=b""):
        self.wfile.write(after)
        self.close_connection = True

    def hang(self):
        self.server.service.closing.wait()
        self.hang_up()

    def trickle(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
        while not self.server.service.closing.wait(0.02):
            self.wfile.write(b" ")
        self.hang_up()

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Service:
    """Set `behave` to a function of a `Call`."""

    def __init__(self):
        self.behave = Call.answer
        self.calls, self.seen = [], Counter()
        self.lock, self.closing = threading.Lock(), threading.Event()
        self._server = _Server(("127.0.0.1", 0), Call)
        self._server.service = self
        self.variables = {"TYPESAFE_BASE_URL": f"http://127.0.0.1:{self._server.server_port}", "TYPESAFE_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
