"""Has an agent install the plugin `notes`, and prints what it loaded as JSON.

Usage: agents.py claude|codex HOME MARKETPLACE, in a network namespace of its own.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PACKAGES = Path(sysconfig.get_path("purelib"))
PROGRAMS = {
    "claude": PACKAGES / "claude_agent_sdk/_bundled/claude",
    "codex": PACKAGES / "codex_cli_bin/bin/codex",
}
SET_INTERFACE_FLAGS = 0x8914
UP = 1
USAGE = {"input_tokens": 1, "output_tokens": 1}
REPLY: list[dict[str, object]] = [
    {"type": "message_start", "message": {"id": "a", "role": "assistant", "content": [], "usage": USAGE}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Done."}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
    {"type": "message_stop"},
]
requests: list[str] = []


class Model(BaseHTTPRequestHandler):
    """Records what reaches the model, and ends the turn."""

    def do_POST(self) -> None:
        requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in REPLY:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def main() -> None:
    agent, home, marketplace = sys.argv[1:]
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    Path(home).mkdir()
    environment = {
        "HOME": home,
        "PATH": "/usr/bin:/bin",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}",
    }

    def run(*arguments: str) -> str:
        return subprocess.check_output(
            [PROGRAMS[agent], *arguments],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=120,
        )

    run("plugin", "marketplace", "add", marketplace)
    if agent == "codex":
        run("plugin", "add", "notes@vault-skills")
        print(run("debug", "prompt-input", "hi"))
        return
    run("plugin", "install", "notes@vault-skills")
    output = run("-p", "/notes:tidy drafts", "--output-format", "stream-json", "--verbose")
    events = map(json.loads, output.splitlines())
    init = next(event for event in events if event.get("subtype") == "init")
    print(json.dumps({"init": init, "requests": requests}))


if __name__ == "__main__":
    main()
