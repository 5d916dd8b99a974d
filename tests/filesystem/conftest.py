import http.server
import re
import threading

import pytest

import tfnb as tf


@pytest.fixture(autouse=True)
def _empty_caches():
    yield
    tf.runtime.configure_file_cache()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.server.gets.append((self.path, self.headers["Range"]))
        self.wfile.write(self.answer())

    def answer(self):
        server = self.server
        body = server.files.get(self.path)
        status = server.statuses.get((self.command, self.path), 404 if body is None else 200)
        tag = str(hash(body))
        if status != 200:
            body = b""
        elif server.has_ranges and self.headers["Range"]:
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            status, body = 206, body[first : last + 1]
        self.send_response(status)
        self.send_header("ETag", tag)
        if server.tells_sizes:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """A web server on loopback, which serves `server.files` and lists its `gets`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as made:
        made.files, made.statuses, made.gets = {}, {}, []
        made.has_ranges = made.tells_sizes = True
        made.url = f"http://127.0.0.1:{made.server_port}"
        thread = threading.Thread(target=made.serve_forever, args=(0.01,))
        thread.start()
        yield made
        made.shutdown()
        thread.join()
