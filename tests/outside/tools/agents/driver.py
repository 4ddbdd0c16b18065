"""Runs a real agent once, against a scripted model, and prints what reached that model as JSON.

Usage: driver.py claude|codex HOME FOLDER CALLS ARGUMENT..., in a network namespace of its own.
CALLS is a JSON list of [tool, input], which the model makes one a turn. `--through COMMAND`, as the
first arguments, starts the agent by way of a shell command, in which `$@` is its arguments.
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
from typing import Any

PACKAGES = Path(sysconfig.get_path("purelib"))
FOLDERS = [PACKAGES / "claude_agent_sdk/_bundled", PACKAGES / "codex_cli_bin/bin"]
SET_INTERFACE_FLAGS = 0x8914
UP = 1
USAGE = {"input_tokens": 1, "output_tokens": 1}

Event = dict[str, Any]
requests: list[str] = []
calls: list[tuple[str, object]] = []


def as_anthropic(has_tools: bool) -> list[Event]:
    name = f"turn{len(requests)}"
    block: Event = {"type": "text", "text": ""}
    delta, end = {"type": "text_delta", "text": "Done."}, "end_turn"
    if calls and has_tools:
        tool, given = calls.pop(0)
        block = {"type": "tool_use", "id": name, "name": tool, "input": {}}
        delta, end = {"type": "input_json_delta", "partial_json": json.dumps(given)}, "tool_use"
    message = {"id": name, "role": "assistant", "content": [], "usage": USAGE}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": end}, "usage": USAGE},
        {"type": "message_stop"},
    ]


def as_openai() -> list[Event]:
    content = [{"type": "output_text", "text": "Done."}]
    message = {"type": "message", "role": "assistant", "id": "a", "content": content}
    return [
        {"type": "response.created", "response": {"id": "a"}},
        {"type": "response.output_item.done", "item": message},
        {"type": "response.completed", "response": {"id": "a"}},
    ]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        requests.append(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in as_openai() if "responses" in self.path else as_anthropic("input_schema" in body):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


def main() -> None:
    agent, home, folder, script, *arguments = sys.argv[1:]
    calls.extend(json.loads(script))
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{model.server_port}"

    shell = []
    if arguments[0] == "--through":
        shell, arguments = ["bash", "-c", arguments[1]], arguments[2:]
    if agent == "codex" and arguments[0] == "exec":
        provider = f'{{name="m",base_url="{address}/v1",wire_api="responses",env_key="OPENAI_API_KEY"}}'
        settings = ["-c", 'model_provider="m"', "-c", f"model_providers.m={provider}"]
        arguments[1:1] = ["--skip-git-repo-check", *settings]
    environment = {
        "HOME": home,
        "PATH": ":".join(map(str, [*FOLDERS, "/usr/bin", "/bin"])),
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": address,
        "OPENAI_API_KEY": "dummy",
    }
    ran = subprocess.run(
        [*shell, agent, *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    print(json.dumps({"code": ran.returncode, "said": ran.stdout + ran.stderr, "sent": "\n".join(requests)}))


if __name__ == "__main__":
    main()
