"""Serves the app on loopback, to whoever has its token and to no other site."""

import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from fsr_local.errors import FsrError
from fsr_local.viewer.app import App, Reply

_LONGEST_FORM = 1_000_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    """The token is in every path. A cookie would be sent to every other server on this machine too."""

    def __init__(self, app: App, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise FsrError(f"Port {port} cannot be used ({error.strerror}). Give another --port.") from error
        self.app, self.token = app, secrets.token_urlsafe(24)
        self.hosts = {f"{name}:{self.server_address[1]}" for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's would look this machine's name up.


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        self._send(self._answer())

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """A log would hold the token and the user's questions."""

    def _answer(self) -> Reply:
        host, origin, address = self.headers["Host"], self.headers["Origin"], urlsplit(self.path)
        token, _, path = address.path[1:].partition("/")
        posted, base = self.command == "POST", f"/{self.server.token}/"
        if host not in self.server.hosts or (origin != f"http://{host}" and (origin or posted)):
            return Reply(b"This app answers only its own pages.", 403, "text/plain")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            return Reply(b"Open the address that `fsr serve` printed.", 403, "text/plain")
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length[:12]) > _LONGEST_FORM:
            return Reply(b"The form is too long.", 413, "text/plain")
        fields = self.rfile.read(int(length)).decode(errors="replace") if posted else address.query
        return self.server.app.answer(posted, [*map(unquote, path.split("/"))], dict(parse_qsl(fields)), base)

    def _send(self, reply: Reply) -> None:
        self.send_response(reply.status)
        sized = {"Content-Type": f"{reply.kind}; charset=utf-8", "Content-Length": str(len(reply.body))}
        for name, value in (_HEADERS | sized | reply.headers).items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(reply.body)
        except ConnectionError:
            self.close_connection = True
