"""A small server on loopback that misbehaves on request."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.llm.doubles import KEY


@pytest.fixture
def server(monkeypatch):
    """`routes[path]` maps a request's body to `(status, reply)`; `seen` lists each path and key."""
    pytest.importorskip("openai")
    monkeypatch.setenv("BAYESTOM_API_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            httpd.seen.append((self.path, self.headers["Authorization"]))
            status, reply = httpd.routes.get(self.path, lambda _: (404, {}))(body)
            if status:
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.send_header("Location", f"{httpd.url}/elsewhere")
                self.end_headers()
                self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.url, httpd.seen = f"http://127.0.0.1:{httpd.server_port}/v1", []
    httpd.routes = {"/v1/models": lambda _: (200, {"data": [{"id": "only"}]})}
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.shutdown()
    httpd.server_close()
