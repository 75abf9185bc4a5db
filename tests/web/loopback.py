"""Sites, search services and proxies on loopback."""

import json
import select
import socket
import socketserver
import threading
import time
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit


class Running:
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class Site(Running, ThreadingHTTPServer):
    """A route is a body, (status, headers, body), or a function of the request that gives either.

    A body that is an iterator is sent piece by piece, with no length.
    """

    request_queue_size = 64

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests = routes, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.query = dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        route = self.server.routes.get(address.path, (404, {}, ""))
        route = route(self) if callable(route) else route
        status, headers, body = route if isinstance(route, tuple) else (200, {}, route)
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | length | headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if length else body:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Socks(Running, socketserver.ThreadingTCPServer):
    """A SOCKS5 proxy that leads every name to one site. `asked` has the names, or None for a number."""

    daemon_threads = True

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.site, self.asked, self.url = site, [], f"socks5://127.0.0.1:{self.server_address[1]}"


class _Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(260)
        self.request.sendall(b"\5\0")
        wish = self.request.recv(300)
        self.server.asked.append(wish[5:-2].decode() if wish[3] == 3 else None)
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.site.server_address) as far, suppress(OSError):
            ends = {self.request: far, far: self.request}
            while data := (end := select.select(ends, [], [])[0][0]).recv(65536):
                ends[end].sendall(data)


def article(markdown, head=""):
    """A page with a site's clutter around it."""
    title, *paragraphs = markdown.removeprefix("# ").split("\n\n")
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head><body>"
        f"<nav><a href='/'>Home</a></nav><article><h1>{escape(title)}</h1>{body}</article>"
        "<footer>© 2020 Example</footer></body></html>"
    )


def searxng(urls):
    def answer(request):
        listed = urls if request.query.get("pageno", "1") == "1" else []
        return {"results": [{"url": url, "content": "Snippets recycle batteries."} for url in listed]}

    return answer


def duckduckgo(urls):
    links = (f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&amp;rut=1" for url in urls)
    results = (
        f'<div class="result__body"><h2>Title</h2><a href="{link}">Snippet</a></div>' for link in links
    )
    return f"<html><body>{''.join(results)}</body></html>"


def dripping(request):
    while True:
        time.sleep(0.05)
        yield b" "


def endless(request):
    while True:
        yield b"x" * 65536
