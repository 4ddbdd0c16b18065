"""The outside world, over HTTPS: a ClawHub that serves skills/, and an Ollama model registry."""

import hashlib
import io
import json
import re
import ssl
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

SKILLS = Path(__file__).parent / "skills"
STORE = Path("/store")
VERSION = "1.0.0"


def manifest_of(slug: str) -> bytes:
    return (SKILLS / slug / "SKILL.md").read_bytes()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        match url.path.strip("/").split("/"):
            case ["api", "v1", "skills", "never-answers"]:
                threading.Event().wait()
            case ["api", "v1", "skills", slug]:
                self.send_json(
                    skill={"slug": slug}, latestVersion={"version": VERSION}, owner={"handle": "acme"}
                )
            case ["api", "v1", "skills", slug, "versions", version]:
                text = manifest_of(slug)
                file = {"path": "SKILL.md", "size": len(text), "sha256": hashlib.sha256(text).hexdigest()}
                self.send_json(version={"version": version, "files": [file]})
            case ["api", "v1", "download"]:
                archive = io.BytesIO()
                with zipfile.ZipFile(archive, "w") as members:
                    members.writestr("SKILL.md", manifest_of(parse_qs(url.query)["slug"][0]))
                self.send(200, archive.getvalue(), {"Content-Type": "application/zip"})
            case ["v2", "library", model, "manifests", tag]:
                self.send(200, (STORE / "manifests/registry.ollama.ai/library" / model / tag).read_bytes())
            case ["v2", "library", _, "blobs", _] if self.command == "GET":
                # Ollama expects to be sent on to a storage host.
                self.send(
                    307, b"", {"Location": f"https://blobs.cdn.example/blobs/{url.path.split('/')[-1]}"}
                )
            case [*_, "blobs", digest]:
                self.send_blob((STORE / "blobs" / digest.replace(":", "-")).read_bytes())
            case _:
                self.send(404, b"Not found")

    do_HEAD = do_GET

    def send_blob(self, blob: bytes) -> None:
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            self.send(206, blob[int(wanted[1]) : int(wanted[2]) + 1])
        else:
            self.send(200, blob)

    def send_json(self, **fields: object) -> None:
        self.send(200, json.dumps(fields).encode(), {"Content-Type": "application/json"})

    def send(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def serve(port: int) -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("/tls/certificate.pem", "/tls/key.pem")
    server = ThreadingHTTPServer(("", port), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.serve_forever()


if __name__ == "__main__":
    # A second open port, to show that the proxy allows a host's port and not the whole host.
    threading.Thread(target=serve, args=[8443]).start()
    serve(443)
