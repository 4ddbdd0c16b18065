"""The main job under each C library that users have: `make test-platforms`."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from stack import ROOT, Result, Stack, await_, run

# More than it takes for workers to be forked.
BATCH = 40


class MainJob:
    """The tests that each platform must pass."""

    image: str
    mounts: tuple[str, ...] = ()

    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "examples", self.work / "examples")

    def container(self, *options: str) -> list[str]:
        return [
            *("docker", "run", "--rm", "--network=none", "--cap-drop=ALL", "--read-only"),
            *(f"--user={os.getuid()}", f"--volume={self.work}:/job", "--workdir=/job", *self.mounts),
            *("--env=VAULT_SKILLS_LOG=vault_skills=debug", "--env=VAULT_SKILLS_VAULT=vault"),
            *("--entrypoint=/usr/local/bin/vault-skills", *options, self.image),
        ]

    def vault_skills(self, *arguments: str, check: bool = True) -> Result:
        return run(*self.container(), *arguments, check=check)

    def scan(self, path: str) -> tuple[list[str], bool]:
        """The verdicts, and whether the workers were forked."""
        result = self.vault_skills("scan", "--json", path, check=False)
        self.assertNotIn("worker.failed", result.stdout)
        verdicts = [skill["verdict"] for skill in json.loads(result.stdout)["skills"]]
        return verdicts, "the fork server is ready" in result.stderr

    def test_a_single_scan(self):
        self.assertEqual(self.scan("examples/release-notes"), (["passed"], False))
        self.assertEqual(self.scan("examples/disk-cleaner"), (["blocked"], False))

    def test_a_forked_batch(self):
        for number in range(BATCH):
            shutil.copytree(self.work / "examples/release-notes", self.work / f"batch/honest-{number}")
        shutil.copytree(self.work / "examples/disk-cleaner", self.work / "batch/thief")
        self.assertEqual(self.scan("batch"), (["passed"] * BATCH + ["blocked"], True))

    def test_doctor(self):
        self.assertIn("ok      stages", self.vault_skills("doctor").stdout)

    def test_the_daemon_leaves_a_volume_that_verifies(self):
        inbound = self.work / "vault/inbound"
        for skill in ("release-notes", "meeting-summary", "disk-cleaner"):
            shutil.copytree(self.work / "examples" / skill, inbound / skill)
        daemon = run(*self.container("--detach"), "watch").stdout.strip()
        self.addCleanup(run, "docker", "rm", "--force", daemon)
        await_("an empty inbound", lambda: not any(inbound.iterdir()))
        audit = self.vault_skills("audit", "verify", "vault/certified", "--key", "vault/state/public.pem")
        self.assertIn("2 verified, 0 failed", audit.stdout)
        self.assertNotIn("no sandbox", audit.stdout)


class OnDebian(MainJob):
    """The binary that cargo has built here, with the image's C library."""

    glibc: str
    mounts = (f"--volume={os.environ['TEST_BINARY']}:/usr/local/bin/vault-skills:ro",)

    def test_it_has_the_c_library_that_it_stands_for(self):
        version = run("docker", "run", "--rm", "--network=none", self.image, "getconf", "GNU_LIBC_VERSION")
        self.assertEqual(version.stdout.strip(), f"glibc {self.glibc}")


class Debian12(OnDebian, unittest.TestCase):
    image = "vault-skills.invalid/debian"
    glibc = "2.36"


class Debian13(OnDebian, unittest.TestCase):
    image = "vault-skills.invalid/debian-13"
    glibc = "2.41"


class StaticImage(MainJob, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = Stack()
        cls.addClassCleanup(stack.remove)
        stack.compose("build", "vault-skills")
        cls.image = f"{stack.project}-vault-skills"
