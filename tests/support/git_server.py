"""A git repository that is served over HTTP on loopback, as installers expect of a source."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def commit(repository):
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


@contextmanager
def serving(repository):
    """Yields the repository's URL."""

    class Backend(BaseHTTPRequestHandler):
        def answer(self):
            path, _, query = self.path.partition("?")
            request = {
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(repository),
                "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": "/.git" + path.partition(".git")[2],
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            done = subprocess.run(
                ["git", "http-backend"], env=request, input=body, capture_output=True
            )
            status = b"404 Not Found" if b"Status: 404" in done.stdout[:200] else b"200 OK"
            self.wfile.write(b"HTTP/1.0 %s\r\n%s" % (status, done.stdout))

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/ada/docks.git"
        server.shutdown()
