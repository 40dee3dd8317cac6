"""A stand-in for UD's host, on loopback. To try the window by hand with it:

    python -m tests.mirror FOLDER [--rate BYTES_A_SECOND]

It lends the samples' trees, and prints the environment variables that lead the workbench to it.
"""

import argparse
import gzip
import hashlib
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from workbench.assets import asset
from workbench.learning.catalogue.downloading import MIRROR_VARIABLE
from workbench.learning.catalogue.treebanks import LIST_VARIABLE

COMMIT = "0" * 40
PORTAL = b"<!DOCTYPE html><html><body>Sign in to the campus network</body></html>"


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.catalogue = folder / "treebanks.jsonl"
        self.files = {}
        #: Each request adds its path and its Range header.
        self.requests = []
        #: This turns a file into what is served in its place.
        self.spoil = lambda content: content
        #: The connection is closed after this share of a body.
        self.breaks_at = 1
        #: While this is clear, a body waits half way.
        self.flowing = threading.Event()
        self.flowing.set()
        self.resumes, self.compresses, self.rate = True, False, 0

    @property
    def environment(self):
        return {
            MIRROR_VARIABLE: f"http://127.0.0.1:{self.server_port}",
            LIST_VARIABLE: str(self.catalogue),
        }

    def lend(self, name, language, script, paths):
        files = []
        for path in paths:
            content = self.files[f"/UD_{name}/{COMMIT}/{path.name}"] = path.read_bytes()
            digest = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
            words = sum(line[:1].isdigit() for line in content.splitlines())
            files.append(
                {"name": path.name, "words": words, "size": len(content), "digest": digest}
            )
        row = {"name": name, "language": language, "script": script, "genres": ["social"]}
        row |= {"licence": "CC BY-SA 4.0", "release": "2.18", "commit": COMMIT, "files": files}
        row["words"] = sum(file["words"] for file in files)
        with self.catalogue.open("a", encoding="utf-8") as listed:
            print(json.dumps(row), file=listed)

    def lend_samples(self):
        for name, language, script in (("Urdu", "ur", "Arab"), ("English", "en", "Latn")):
            folder = asset(f"sample_data/{name.lower()}")
            paths = [folder / "train.conllu", folder / "dev.conllu"]
            self.lend(f"{name}-Sample", language, script, paths)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, wanted = self.server, self.headers["Range"]
        mirror.requests.append((self.path, wanted))
        if self.path not in mirror.files:
            return self.send_error(404)
        body = mirror.spoil(mirror.files[self.path])
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and mirror.resumes else 0
        if start and start >= len(body):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        body = body[start:]
        if mirror.compresses and self.headers["Accept-Encoding"] == "gzip":
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with suppress(OSError):
            self.send_body(body[: int(len(body) * mirror.breaks_at)])
        return None

    def send_body(self, body):
        for start in range(0, len(body), 4096):
            if 2 * start >= len(body):
                self.server.flowing.wait()
            self.wfile.write(body[start : start + 4096])
            if self.server.rate:
                time.sleep(4096 / self.server.rate)

    def log_message(self, *arguments):
        pass


def main():
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("folder", type=Path, help="where its catalogue is written")
    command.add_argument("--rate", type=int, default=0)
    lend = "NAME LANGUAGE SCRIPT FILE…, as in Urdu-News ur Arab news.conllu; may be repeated"
    command.add_argument("--lend", nargs="+", action="append", default=[], help=lend)
    options = command.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with Mirror(options.folder.resolve()) as mirror:
        mirror.catalogue.unlink(missing_ok=True)
        mirror.rate = options.rate
        mirror.lend_samples()
        for name, language, script, *paths in options.lend:
            mirror.lend(name, language, script, map(Path, paths))
        for name, value in mirror.environment.items():
            print(f"export {name}={value}", flush=True)
        mirror.serve_forever()


if __name__ == "__main__":
    main()
