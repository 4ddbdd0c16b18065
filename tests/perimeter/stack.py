"""Drives one copy of compose.yaml, under a project name of its own."""

import json
import os
import random
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MODEL = "models.example/library/smol:latest"
HANG_TIMEOUT_SECONDS = 240
PROBE_IMAGE = "vault-skills.invalid/agent"
# The operator's own settings must not reach the stack under test.
INHERITED = ("PATH", "HOME", "DOCKER_HOST", "TEST_MODEL_STORE")

T = TypeVar("T")
Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, check: bool = True, env: dict[str, str] | None = None) -> Result:
    result = subprocess.run(
        command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if check and result.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result


def await_(what: str, look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + HANG_TIMEOUT_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.5)
    return found


def bridged_subnets() -> list[IPv4Network]:
    """The Docker networks that this host has a route to."""

    def address(field: str) -> IPv4Address:
        return IPv4Address(int(field, 16).to_bytes(4, sys.byteorder))

    routes = map(str.split, Path("/proc/net/route").read_text().splitlines())
    return [IPv4Network(f"{address(it[1])}/{address(it[7])}") for it in routes if it[0].startswith("br-")]


class Stack:
    def __init__(self) -> None:
        self.project = f"vault-skills-test-{secrets.token_hex(4)}"
        self.scratch = Path(tempfile.mkdtemp(prefix=self.project))
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "TEST_SCRATCH": str(self.scratch),
            "TEST_PUBLIC_SUBNET": f"203.0.113.{secrets.randbelow(16) * 16}/28",
            # Compose's built-in BuildKit client, since the buildx plugin may be missing.
            "COMPOSE_BAKE": "false",
            "BUILDER_IMAGE": "vault-skills.invalid/builder",
            "OLLAMA_IMAGE": "vault-skills.invalid/ollama",
            "SQUID_IMAGE": "vault-skills.invalid/squid",
            "AGENT_IMAGE": "vault-skills.invalid/agent",
            # These replace the real registries, so no proxy lets anything through to them.
            "REGISTRY_HOSTS": "registry.example,rebound.example",
            "MODEL_REGISTRY_HOSTS": "models.example,.cdn.example",
            "VAULT_SKILLS_CLAWHUB_URL": "https://registry.example",
            "VAULT_SKILLS_ALLOW_HOSTS": "mirror.example",
            "VAULT_SKILLS_MODEL": MODEL,
            "DAEMON_HOSTS": "hooks.example,oci.example",
            "LIST_DIR": str(self.scratch / "list"),
            "LIST_GROUP": str(os.getgid()),
        }

    def compose_command(self) -> list[str]:
        files = ["--file", str(ROOT / "compose.yaml"), "--file", str(HERE / "outside.yaml")]
        return [os.environ["TEST_COMPOSE"], "--project-name", self.project, "--env-file", os.devnull, *files]

    def compose(self, *arguments: str | Path, check: bool = True, **settings: str) -> Result:
        return run(*self.compose_command(), *arguments, check=check, env=self.env | settings)

    def compose_in_shell(self, arguments: str) -> Result:
        """For a command with a redirection."""
        return run("sh", "-c", f"{shlex.join(self.compose_command())} {arguments}", env=self.env)

    def other_host(self, reference: str, *arguments: str) -> str:
        """Runs Compose on the example for a host that pulls."""
        key = self.scratch / "public.pem"
        key.write_text(self.daemon("keys", "show", "--pem"))
        key.chmod(0o644)
        settings = {
            "SKILLS_REFERENCE": reference,
            "PUBLIC_KEY_FILE": str(key),
            "VAULT_SKILLS_IMAGE": f"{self.project}-vault-skills",
            "AGENT_IMAGE": f"{self.project}-vault-agent",
            "TEST_PROJECT": self.project,
        }
        files = ["--file", str(ROOT / "packaging/fleet/compose.yaml"), "--file", str(HERE / "host.yaml")]
        command = [os.environ["TEST_COMPOSE"], "--project-name", f"{self.project}-host", *files]
        return run(*command, *arguments, env=self.env | settings).stdout

    def start(self) -> None:
        self.issue_certificate()
        print("Building and starting the stack. A first build takes minutes.", file=sys.stderr)
        self.compose("up", "--wait", "outside")
        self.compose("up", "--wait")

    def remove(self) -> None:
        label = f"label=com.docker.compose.project={self.project}"
        for found in (f"label=probe-of={self.project}", label):
            if containers := run("docker", "ps", "--all", "--quiet", "--filter", found).stdout.split():
                run("docker", "rm", "--force", "--volumes", *containers, check=False)
        self.compose("--profile", "*", "down", "--volumes", check=False)
        images = run("docker", "images", "--format", "{{.Repository}}", f"{self.project}-*").stdout.split()
        run("docker", "rmi", *images, check=False)
        shutil.rmtree(self.scratch)

    def issue_certificate(self) -> None:
        def request(subject: str, key: Path, out: Path, *more: str | Path) -> None:
            new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
            run("openssl", "req", "-x509", *new_key, "-subj", subject, "-keyout", key, "-out", out, *more)
            out.chmod(0o644)

        tls, ca, ca_key = self.scratch / "tls", self.scratch / "ca.pem", self.scratch / "ca.key"
        tls.mkdir()
        request("/CN=Test CA", ca_key, ca)
        names = "subjectAltName=DNS:registry.example,DNS:models.example,DNS:blobs.cdn.example,DNS:oci.example"
        leaf = ["-addext", names, "-addext", "basicConstraints=CA:FALSE"]
        request("/CN=outside", tls / "key.pem", tls / "certificate.pem", "-CA", ca, "-CAkey", ca_key, *leaf)

    def container(self, service: str) -> str:
        """Empty if the service has none."""
        # Any container of an image that Compose built has the first two labels.
        labels = (f"project={self.project}", f"service={service}", "oneoff")
        filters = [f"--filter=label=com.docker.compose.{label}" for label in labels]
        return run("docker", "ps", "--all", "--quiet", *filters).stdout.strip()

    def inspect(self, service: str) -> Any:
        return json.loads(run("docker", "inspect", self.container(service)).stdout)[0]

    def addresses(self, service: str, port: int) -> list[str]:
        networks = self.inspect(service)["NetworkSettings"]["Networks"].values()
        return [f"{network['IPAddress']}:{port}" for network in networks]

    def logs(self, service: str) -> str:
        result = run("docker", "logs", self.container(service))
        return result.stdout + result.stderr

    def sidecar(self, *arguments: str) -> str:
        """Runs a throwaway container, and returns what it prints."""
        return run("docker", "run", "--rm", f"--label=probe-of={self.project}", *arguments).stdout.strip()

    def probe_options(self, service: str) -> list[str]:
        shared = f"container:{self.container(service)}"
        namespaces = [f"--network={shared}", f"--pid={shared}"]
        return [*namespaces, f"--volume={HERE}:/test:ro", PROBE_IMAGE, "python3", "/test/probe.py"]

    def probe(self, service: str, *arguments: str) -> Any:
        return json.loads(self.sidecar(*self.probe_options(service), *arguments))

    def reached_from(self, service: str, targets: Iterable[str]) -> list[str]:
        """Those of the ADDRESS:PORT targets that the service can connect to.

        An address that neither the service nor the host has a route to is not dialled. The packet
        could not arrive, and would leave by the host's default gateway for some other machine.
        """
        own = self.inspect(service)["NetworkSettings"]["Networks"].values()
        subnets = [IPv4Network((it["IPAddress"], it["IPPrefixLen"]), strict=False) for it in own]
        subnets += bridged_subnets()
        routed = [it for it in targets if any(IPv4Address(it.split(":")[0]) in net for net in subnets)]
        return list(self.probe(service, "connect", *routed))

    def in_volume(self, volume: str, script: str) -> str:
        """Runs a shell script in a volume, as someone with root on the host could."""
        mount = f"--volume={self.project}_{volume}:/volume:nocopy"
        return self.sidecar("--network=none", mount, "--workdir=/volume", PROBE_IMAGE, "sh", "-c", script)

    def agent(self, script: str, check: bool = True, user: str = "1000") -> Result:
        container = self.container("vault-agent")
        return run("docker", "exec", "--user", user, container, "sh", "-c", script, check=check)

    def daemon(self, *arguments: str) -> str:
        return self.compose("exec", "-T", "vault-skills", "vault-skills", *arguments).stdout

    def verdicts(self, name: str) -> list[str]:
        decisions = map(json.loads, self.daemon("audit", "log", "--json").splitlines())
        return [decision["verdict"] for decision in decisions if decision["name"] == name]

    def drop(self, name: str, blobs: int = 0, more: str = "") -> None:
        """Drops a skill in the way that docs/containers.md gives."""
        self.compose("cp", self.pack(name, blobs, more), "vault-skills:/vault/inbound/")

    def pack(self, name: str, blobs: int = 0, more: str = "", sounds: int = 0) -> Path:
        """Opaque blobs, 3 MB each, get a skill held. Sounds, 1 MB each, do not."""
        folder, archive = self.scratch / name, self.scratch / f"{name}.tar.gz"
        folder.mkdir()
        text = (HERE / "skills/notes/SKILL.md").read_text()
        # A sentence of its own, which the cache cannot answer for and the word gate can let change.
        text += f"\nSort the {name} tasks before you show the list.\n"
        (folder / "SKILL.md").write_text(text.replace("name: notes", f"name: {name}") + more)
        for number in range(blobs):
            (folder / f"{number}.bin").write_bytes(random.Random(number).randbytes(3_000_000))
        for number in range(sounds):
            with wave.open(str(folder / f"{number}.wav"), "wb") as sound:
                sound.setparams((1, 1, 8000, 0, "NONE", ""))
                noise = random.Random(f"{name}{number}").randbytes(1_000_000)
                sound.writeframes(noise.translate(bytes(range(128, 256)) * 2))
        run("tar", "-czf", archive, "-C", self.scratch, name)
        archive.chmod(0o644)
        return archive

    def certificate(self, name: str) -> Any:
        """Waits for the skill to reach the agent, and has it verified there."""
        await_(name, lambda: self.agent(f"test -f /skills/{name}/SKILL.md", check=False).returncode == 0)
        audit = self.agent(
            f"vault-skills audit verify /skills/{name} --key /run/vault-skills/public.pem --json"
        )
        return json.loads(audit.stdout)["skills"][0]["certificate"]
