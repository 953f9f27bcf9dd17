"""The network between a client and a real server: it records what crosses, and can fail."""

import http.client
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Middleman:
    """`mode` is `up`, `down`, `hang`, `trickle`, `lose replies`, `late replies` or a status."""

    def __init__(self, url, tls=None):
        self.mode, self.seen, self.only = "up", [], ""
        self._target = url.removeprefix("http://")
        self._closing = threading.Event()
        middleman = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                with suppress(OSError):
                    middleman._pass_on(self)

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def crossed(self):
        return "\n".join(self.seen)

    def _pass_on(self, request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        self.seen.append(f"{request.path} {request.headers} {body.decode(errors='replace')}")
        mode = self.mode if self.only in request.path else "up"
        request.close_connection = mode != "up"
        status, headers, reply = mode, [("Location", "/elsewhere")], b"<html>No.</html>"
        if mode in ("up", "lose replies", "late replies"):
            connection = http.client.HTTPConnection(self._target)
            connection.request("POST", request.path, body, dict(request.headers))
            response = connection.getresponse()
            status, headers, reply = response.status, response.getheaders(), response.read()
            connection.close()
        if mode in ("hang", "late replies"):
            self._closing.wait()
        while mode == "trickle" and not self._closing.wait(0.02):
            request.wfile.write(b"H")
        if mode == "up" or isinstance(mode, int):
            request.send_response_only(status)
            for name, value in (dict(headers) | {"content-length": len(reply)}).items():
                request.send_header(name, value)
            request.end_headers()
            request.wfile.write(reply)
