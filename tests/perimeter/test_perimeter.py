"""The perimeter, on a real engine. Each refusal is checked beside a twin that succeeds."""

import atexit
import json
import re
import signal
import sys
import tarfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from ipaddress import IPv4Address

from stack import HERE, MODEL, PROBE_IMAGE, Stack, await_, bridged_subnets, run

ALLOWED, REFUSED = 200, 403
OLLAMA_SERVICES = {"model", "model-pull", "pull-proxy"}
IDLE_SECONDS = 35

stack: Stack


def setUpModule() -> None:
    global stack
    stack = Stack()
    # unittest skips its clean-ups when it is interrupted.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    atexit.register(stack.remove)
    stack.start()


class Delivery(unittest.TestCase):
    def test_a_fetched_skill_reaches_the_agent_rebuilt_by_the_model(self) -> None:
        answers = model_answers("model")
        stack.compose("run", "--rm", "fetcher", "@acme/notes")
        certificate = stack.certificate("notes")
        self.assertEqual((certificate["rebuild"]["level"], certificate["rebuild"]["model"]), ("model", MODEL))
        self.assertGreater(model_answers("model"), answers)
        self.assertTrue(certificate["sandboxed"])
        self.assertIn("registry.example", str(certificate["origin"]))
        self.assertRegex(stack.logs("fetch-proxy"), r"TCP_TUNNEL/200 \d+ CONNECT registry\.example:443")

    def test_a_malicious_skill_never_does(self) -> None:
        stack.compose("run", "--rm", "fetcher", "@acme/stealer")
        self.assertEqual(await_("a verdict", lambda: stack.verdicts("stealer")), ["blocked"])
        self.assertIn("stealer", stack.daemon("quarantine", "list"))
        self.assertNotIn("stealer", stack.agent("ls -A /skills").stdout)

    def test_the_fetcher_refuses_a_registry_whose_ca_it_does_not_trust(self) -> None:
        result = stack.compose(
            *("run", "--rm", "--volume", f"{stack.scratch}/tls/certificate.pem:/other.pem:ro"),
            *("--env", "SSL_CERT_FILE=/other.pem", "fetcher", "@acme/notes"),
            check=False,
        )
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("UnknownIssuer", result.stderr)

    def test_the_model_came_through_its_proxy(self) -> None:
        self.assertRegex(stack.logs("pull-proxy"), r"TCP_TUNNEL/200 \d+ CONNECT blobs\.cdn\.example:443")

    def test_doctor_finds_nothing_to_mend(self) -> None:
        stack.daemon("doctor")


class Fleet(unittest.TestCase):
    def test_a_list_goes_through_the_fetcher_and_a_registry_to_another_host(self) -> None:
        folder = stack.scratch / "list"
        folder.mkdir()
        folder.chmod(0o2775)
        self.addCleanup(stack.compose, "--profile", "*", "rm", "--stop", "--force", "list-fetcher", "oci-registry")
        self.assertIn("certified", stack.compose("run", "--rm", "list", "add", "@acme/listed").stdout)
        self.assertIn("registry.example", str(stack.certificate("listed")["origin"]))
        self.assertIn('version = "1.0.0"', (folder / "skills.lock").read_text())
        self.assertEqual((folder / "skills.toml").stat().st_mode & 0o777, 0o664)
        self.assertIn("1 unchanged", stack.compose("run", "--rm", "list", "sync").stdout)
        # Without its fetcher it has no way to the registry.
        direct = ("--env=VAULT_SKILLS_FETCHER_SOCKET=", "--env=VAULT_SKILLS_CLAWHUB_URL=https://registry.example")
        refusal = stack.compose("run", "--rm", *direct, "list", "outdated", check=False)
        self.assertIn("cannot reach registry.example", refusal.stdout)
        mounts = {mount["Destination"] for mount in stack.inspect("list-fetcher")["Mounts"] if mount["RW"]}
        self.assertEqual(mounts, {"/fetcher"})

        reference = "oci://oci.example/team/skills"
        stack.compose("up", "--wait", "oci-registry")
        stack.compose("run", "--rm", "list", "push", reference)
        self.addCleanup(stack.daemon, "push", reference, "--stop")
        self.addCleanup(stack.other_host, reference, "down", "--volumes")
        stack.other_host(reference, "up", "--wait")
        self.assertIn("listed", stack.other_host(reference, "exec", "-T", "agent", "ls", "/skills").split())

        pushes = len(stack.daemon("audit", "log", "--json", "--event", "pushed").splitlines())
        (folder / "skills.toml").write_text("")
        stack.compose("run", "--rm", "list", "sync")
        await_("a push", lambda: stack.daemon("audit", "log", "--json", "--event", "pushed").splitlines()[pushes:])
        stack.other_host(reference, "restart", "puller")
        await_("a pull", lambda: "removed    listed" in stack.other_host(reference, "logs", "puller"))
        self.assertNotIn("listed", stack.other_host(reference, "exec", "-T", "agent", "ls", "/skills").split())


class Agent(unittest.TestCase):
    def test_it_cannot_write_what_it_mounts_even_as_root(self) -> None:
        stack.agent("touch /tmp/file")
        for folder in ("/skills", "/run/vault-skills"):
            refusal = stack.agent(f"touch {folder}/file", check=False, user="0")
            self.assertIn("Read-only file system", refusal.stderr)

    def test_it_sees_the_public_key_and_nothing_else_of_ours(self) -> None:
        mounts = {mount.get("Name") for mount in stack.inspect("vault-agent")["Mounts"]}
        self.assertEqual(mounts, {f"{stack.project}_certified", f"{stack.project}_public-key"})
        search = "grep -rl 'BEGIN PRIVATE KEY' {} || true"
        self.assertEqual(stack.in_volume("state", search.format(".")), "./private.pem")
        self.assertEqual(stack.agent(search.format("/skills /run"), user="0").stdout, "")
        public_key = stack.agent("cat /run/vault-skills/*").stdout.strip()
        self.assertEqual(public_key, stack.in_volume("state", "cat public.pem"))

    def test_a_skill_in_its_image_does_not_enter_the_volume(self) -> None:
        self.assertIn("built-in", stack.sidecar("--network=none", PROBE_IMAGE, "ls", "/skills"))
        self.assertNotIn("built-in", stack.in_volume("certified", "ls"))

    def test_it_does_not_start_beside_a_side_loaded_skill(self) -> None:
        start = ("run", "--rm", "vault-agent", "echo", "started")
        self.assertIn("started", stack.compose(*start).stdout)
        self.addCleanup(stack.in_volume, "certified", "rm -r side-loaded")
        stack.in_volume("certified", "cp -r /skills/built-in side-loaded")
        refusal = stack.compose(*start, check=False)
        self.assertEqual(refusal.returncode, 1)
        self.assertIn("side-loaded", refusal.stdout + refusal.stderr)
        self.assertNotIn("started", refusal.stdout.splitlines())

    def test_an_ordinary_user_reads_its_skills_and_cannot_replace_the_guard(self) -> None:
        script = "ls /home/agent/.claude/skills && ! touch /usr/local/bin/vault-skills"
        start = ("run", "--rm", "vault-agent", "sh", "-c", script)
        folder = "/home/agent/.claude/skills"
        stack.compose(*start, AGENT_USER="1000:1000", AGENT_SKILLS_DIR=folder)
        self.assertEqual(stack.compose(*start, check=False, AGENT_SKILLS_DIR=folder).returncode, 1)

    def test_naming_its_kind_guards_its_other_skill_folders(self) -> None:
        start = ("run", "--rm", f"--volume={HERE}/skills:/root/.claude/skills:ro", "vault-agent", "true")
        stack.compose(*start)
        self.assertIn("refused notes", stack.compose(*start, check=False, AGENT_KIND="claude-code").stderr)


class Containers(unittest.TestCase):
    def test_ours_run_unprivileged_on_a_read_only_root(self) -> None:
        self.assertNotEqual(int(stack.probe("vault-agent", "processes")[0]["CapBnd"], 16), 0)
        start_stalled_fetcher(self)
        for service in ("vault-skills", "fetcher", "model", "vault-proxy", "fetch-proxy", "pull-proxy"):
            with self.subTest(service):
                process = stack.probe(service, "processes")[0]
                self.assertNotIn("0", process["Uid"].split())
                self.assertEqual((int(process["CapBnd"], 16), process["NoNewPrivs"]), (0, "1"))
                self.assertTrue(stack.inspect(service)["HostConfig"]["ReadonlyRootfs"])

    def test_the_daemon_has_limits_a_health_check_and_one_program(self) -> None:
        container = stack.inspect("vault-skills")
        host = container["HostConfig"]
        self.assertEqual((host["Memory"], host["PidsLimit"]), (512 * 1024 * 1024, 256))
        self.assertEqual(host["RestartPolicy"]["Name"], "unless-stopped")
        self.assertEqual(container["State"]["Health"]["Status"], "healthy")
        archive = stack.scratch / "root.tar"
        run("docker", "export", "--output", archive, container["Id"])
        with tarfile.open(archive) as root:
            programs = [file.name for file in root if file.isfile() and file.size and file.mode & 0o111]
        self.assertEqual(programs, ["usr/local/bin/vault-skills"])

    def test_the_fetcher_mounts_inbound_and_origins_alone(self) -> None:
        start_stalled_fetcher(self)
        mounts = {mount["Destination"] for mount in stack.inspect("fetcher")["Mounts"]}
        self.assertEqual(
            mounts - {"/etc/ssl/certs/ca-certificates.crt"}, {"/vault/inbound", "/vault/origins"}
        )


class Networks(unittest.TestCase):
    def test_each_service_connects_to_its_neighbours_alone(self) -> None:
        start_stalled_fetcher(self)
        ports = {"model": 11434, "vault-proxy": 3128, "fetch-proxy": 3128, "pull-proxy": 3128, "outside": 443}
        # These listen on nothing, so a refusal would prove nothing. Each gets a listener.
        for service in ("vault-skills", "vault-agent"):
            listener = stack.sidecar("--detach", *stack.probe_options(service), "listen", "7000")
            self.addCleanup(run, "docker", "rm", "--force", listener)
            await_("a listener", partial(stack.probe, service, "connect", "127.0.0.1:7000"))
            ports[service] = 7000
        owners = {target: name for name, port in ports.items() for target in stack.addresses(name, port)}
        for service, expected in {
            "vault-agent": {"vault-agent"},
            "vault-skills": {"vault-skills", "model", "vault-proxy"},
            "model": {"model", "vault-skills"},
            "fetcher": {"fetch-proxy"},
        }.items():
            with self.subTest(service):
                self.assertEqual({owners[it] for it in stack.reached_from(service, owners)}, expected)
        # The controls for the two targets that nothing above reaches.
        reached = {owners[it] for it in stack.reached_from("pull-proxy", owners)}
        self.assertLessEqual({"pull-proxy", "outside"}, reached)
        # And for the probe itself: it does see a breach.
        breach = (f"{stack.project}_model", stack.container("vault-agent"))
        run("docker", "network", "connect", *breach)
        self.addCleanup(run, "docker", "network", "disconnect", *breach)
        reached = {owners[it] for it in stack.reached_from("vault-agent", owners)}
        self.assertEqual(reached, {"vault-agent", "vault-skills", "model"})

    def test_the_proxies_cannot_reach_each_other_by_their_ways_out(self) -> None:
        def egress(proxy: str) -> str:
            networks = stack.inspect(proxy)["NetworkSettings"]["Networks"]
            way_out = networks[f"{stack.project}_{proxy.removesuffix('-proxy')}-egress"]
            return f"{way_out['IPAddress']}:3128"

        targets = [egress("fetch-proxy"), egress("vault-proxy")]
        self.assertEqual(stack.reached_from("fetch-proxy", targets), targets[:1])
        self.assertEqual(stack.reached_from("vault-proxy", targets), targets[1:])

    def test_no_network_needs_bridge_filtering_which_rootless_docker_lacks(self) -> None:
        config = json.loads(stack.compose("--profile", "*", "config", "--format", "json").stdout)
        self.assertNotIn("enable_icc", json.dumps(config["networks"]))

    def test_only_the_agent_and_the_proxies_are_on_a_network_with_a_way_out(self) -> None:
        start_stalled_fetcher(self)
        template = '{{.Internal}} {{index .Options "com.docker.network.bridge.inhibit_ipv4"}}'
        for service in ("vault-skills", "model", "model-pull", "fetcher", "vault-agent", "fetch-proxy"):
            with self.subTest(service):
                networks = stack.inspect(service)["NetworkSettings"]["Networks"]
                found = run("docker", "network", "inspect", "--format", template, *networks).stdout
                closed = set(found.splitlines()) == {"true true"}
                self.assertEqual(closed, service not in ("vault-agent", "fetch-proxy"))

    def test_each_proxy_allows_its_own_hosts_alone(self) -> None:
        targets = [
            *("registry.example:443", "models.example:443", "blobs.cdn.example:443", "hooks.example:443"),
            *("unlisted.example:443", "registry.example:8443"),
            # At a private address, which nobody has allowed.
            *("mirror.example:443", "rebound.example:443", "rebound.cdn.example:443"),
            *stack.addresses("outside", 443),
        ]
        for proxy, allowed in {
            "fetch-proxy": {"registry.example:443"},
            "pull-proxy": {"models.example:443", "blobs.cdn.example:443"},
            "vault-proxy": {"hooks.example:443"},
        }.items():
            with self.subTest(proxy):
                self.assertEqual(stack.probe(proxy, "connect", *targets), targets)
                expected = {target: ALLOWED if target in allowed else REFUSED for target in targets}
                self.assertEqual(stack.probe(proxy, "tunnel", "127.0.0.1", *targets), expected)

    def test_allowing_private_addresses_opens_only_the_hosts_that_the_operator_named(self) -> None:
        self.addCleanup(stack.compose, "up", "--wait", "fetch-proxy")
        settings = {"VAULT_SKILLS_ALLOW_PRIVATE": "true", "VAULT_SKILLS_CLAWHUB_URL": "https://mirror.example"}
        stack.compose("up", "--wait", "fetch-proxy", check=True, **settings)
        expected = {"mirror.example:443": ALLOWED, "registry.example:443": ALLOWED, "rebound.example:443": REFUSED}
        self.assertEqual(stack.probe("fetch-proxy", "tunnel", "127.0.0.1", *expected), expected)

    def test_the_host_has_no_route_by_which_to_pass_the_agent_on(self) -> None:
        for service, routed in {"vault-skills": False, "model": False, "vault-agent": True}.items():
            for target in stack.addresses(service, 0):
                address = IPv4Address(target.split(":")[0])
                self.assertEqual(any(address in subnet for subnet in bridged_subnets()), routed, service)

    def test_the_closed_services_have_no_outside_resolver(self) -> None:
        for service in ("vault-skills", "model"):
            self.assertEqual(stack.inspect(service)["HostConfig"]["Dns"], ["127.0.0.1"])


class Bot(unittest.TestCase):
    """It is created and never started, since it would call Feishu."""

    def test_it_has_its_own_volume_and_its_own_proxy_and_nothing_of_the_vault(self) -> None:
        stack.compose("up", "--no-start", "--no-deps", "bot")
        self.addCleanup(run, "docker", "rm", "--force", stack.container("bot"))
        container = stack.inspect("bot")
        mounts = {it["Destination"]: (it.get("Name"), it["RW"]) for it in container["Mounts"]}
        state = (f"{stack.project}_bot-state", True)
        self.assertEqual(mounts, {"/bot/state": state, "/etc/vault-skills": (None, False)})
        self.assertEqual(stack.in_volume("bot-state", "stat -c %u:%a ."), "65532:700")
        self.assertEqual(set(container["NetworkSettings"]["Networks"]), {f"{stack.project}_bot"})
        host = container["HostConfig"]
        self.assertEqual((host["ReadonlyRootfs"], host["CapDrop"], host["Dns"]), (True, ["ALL"], ["127.0.0.1"]))

    def test_its_network_is_closed_and_holds_its_proxy_alone(self) -> None:
        config = json.loads(stack.compose("--profile", "bot", "config", "--format", "json").stdout)
        members = {name for name, service in config["services"].items() if "bot" in service["networks"]}
        self.assertEqual(members, {"bot", "bot-proxy"})
        self.assertTrue(config["networks"]["bot"]["internal"])

    def test_the_one_image_has_it(self) -> None:
        self.assertIn("--daily-reviews", stack.daemon("bot", "--help"))


class Recovery(unittest.TestCase):
    def test_a_drop_waits_for_the_model(self) -> None:
        self.addCleanup(stack.compose, "up", "--wait")
        stack.compose("stop", "model")
        stack.drop("patient")
        await_("a deferral", lambda: "deferred" in stack.verdicts("patient"))
        self.assertIn("patient", stack.in_volume("inbound", "ls"))
        self.assertNotIn("patient", stack.agent("ls /skills").stdout)
        run("docker", "start", stack.container("model"))
        self.assertEqual(stack.certificate("patient")["rebuild"]["level"], "model")
        await_("the drop to go", lambda: "patient" not in stack.in_volume("inbound", "ls -A"))

    def test_a_daemon_killed_in_mid_rebuild_loses_nothing(self) -> None:
        self.addCleanup(stack.compose, "up", "--wait")
        stack.drop("earlier")
        earlier = stack.certificate("earlier")
        with paused("model"):
            stack.drop("interrupted")
            await_("a worker under a seccomp filter of its own", has_confined_worker)
            stack.compose("kill", "--signal", "KILL", "vault-skills")
        self.assertNotIn("interrupted", stack.agent("ls /skills").stdout)
        stack.compose("up", "--wait")
        stack.certificate("interrupted")
        self.assertEqual(stack.certificate("earlier"), earlier)
        self.assertEqual(stack.verdicts("earlier"), ["certified"])


class Operation(unittest.TestCase):
    def test_two_skills_of_90_mb_at_once_need_no_restart(self) -> None:
        before = stack.inspect("vault-skills")
        names = ["album-one", "album-two"]
        archives = [stack.pack(name, sounds=90) for name in names]
        for archive in archives:
            stack.compose("cp", archive, f"vault-skills:/vault/inbound/.{archive.name}")
        stack.in_volume("inbound", "; ".join(f"mv .{it.name} {it.name}" for it in archives))
        for name in names:
            self.addCleanup(stack.daemon, "skills", "remove", name)
            self.assertEqual(await_("a verdict", partial(stack.verdicts, name)), ["certified"])
        after = stack.inspect("vault-skills")
        self.assertEqual(after["State"]["StartedAt"], before["State"]["StartedAt"])
        self.assertFalse(after["State"]["OOMKilled"])

    def test_a_backup_streams_out_and_back_and_names_who_made_it(self) -> None:
        self.addCleanup(stack.compose, "up", "--wait")
        stack.drop("saved")
        certificate = stack.certificate("saved")
        await_("an empty inbound", lambda: not stack.in_volume("inbound", "ls -A"))
        backup = stack.scratch / "backup"
        stack.compose_in_shell(f"exec -T vault-skills vault-skills backup - --as ann > {backup}")
        stack.compose("stop", "vault-skills")
        stack.in_volume("state", "rm -r ./*")
        refusal = stack.compose("run", "--rm", "vault-skills", check=False)
        self.assertIn("vault-skills recover", refusal.stderr)
        stack.compose_in_shell(f"run --rm -T vault-skills restore - < {backup}")
        stack.compose("up", "--wait")
        self.assertEqual(stack.certificate("saved"), certificate)
        self.assertIn("by ann (claimed, as uid 65532)", stack.daemon("audit", "log", "--event", "backed-up"))


class Rest(unittest.TestCase):
    def test_the_idle_daemon_is_small_and_still(self) -> None:
        # The memory that large skills took must have been given back.
        stack.drop("large-one", blobs=6)
        stack.drop("large-two", blobs=6)
        stack.drop("small")
        stack.certificate("small")
        await_("an empty inbound", lambda: not stack.in_volume("inbound", "ls -A"))
        milliseconds = stack.probe("vault-skills", "cpu_milliseconds", str(IDLE_SECONDS))
        status = stack.probe("vault-skills", "processes")[0]
        resident, own = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "RssAnon"))
        figures = f"{resident:.1f} MB, {own:.1f} its own, {milliseconds:.1f} ms of CPU in {IDLE_SECONDS} s"
        print(figures, end=" ", file=sys.stderr)
        # The rest is the program's own file, which the kernel shares and can take back.
        self.assertLess(own, 10)
        self.assertLess(milliseconds / 1000, IDLE_SECONDS * 0.001)


class Settings(unittest.TestCase):
    def restart_with(self, **settings: str) -> set[str]:
        """Returns those of Ollama's services that then have a container."""
        stack.compose("down")
        stack.compose("up", "--wait", check=True, **settings)
        return {service for service in OLLAMA_SERVICES if stack.container(service)}

    def test_by_default_ollama_runs_and_a_stored_model_is_not_pulled_again(self) -> None:
        self.assertEqual(self.restart_with(), OLLAMA_SERVICES)
        self.assertNotIn("CONNECT", stack.logs("pull-proxy"))

    def test_an_endpoint_replaces_ollama(self) -> None:
        self.assertEqual(self.restart_with(VAULT_SKILLS_ENDPOINT="http://llm.example:11434"), set())
        stack.compose("up", "--wait", "operators-model")
        stack.drop("own-model")
        self.assertEqual(stack.certificate("own-model")["rebuild"]["level"], "model")
        self.assertGreater(model_answers("operators-model"), 0)
        self.assertRegex(stack.logs("vault-proxy"), r"/200 \d+ POST http://llm\.example:11434/")

    def test_the_operators_policy_stops_a_skill_and_the_desk_approves_it(self) -> None:
        folder = stack.scratch / "policy"
        folder.mkdir()
        (folder / "policy.toml").write_text('version = 1\n[hosts]\ndeny = ["old.example"]\n')
        self.restart_with(VAULT_SKILLS_LEVEL="structural", POLICY_DIR=str(folder))
        stack.drop("denied", more="\nSee https://old.example/notes.\n")
        self.assertEqual(await_("a verdict", lambda: stack.verdicts("denied")), ["blocked"])
        self.assertIn("old.example", stack.daemon("quarantine", "show", "denied"))
        stack.daemon("quarantine", "approve", "denied", "--force", "--reason", "our own archive")
        self.assertTrue(stack.certificate("denied")["approval"]["forced"])

    def test_the_structural_level_needs_no_ollama(self) -> None:
        self.assertEqual(self.restart_with(VAULT_SKILLS_LEVEL="structural"), set())
        stack.drop("no-model")
        self.assertEqual(stack.certificate("no-model")["rebuild"]["level"], "structural")


class SigningKey(unittest.TestCase):
    """Runs last: a vault keeps its key, so this one starts on new volumes."""

    def test_a_secret_signs_and_is_not_copied(self) -> None:
        key = stack.scratch / "signing-key.pem"
        run("openssl", "genpkey", "-algorithm", "ed25519", "-out", key)
        key.chmod(0o444)
        stack.compose("--profile", "*", "down", "--volumes")
        stack.compose("up", "--wait", VAULT_SKILLS_LEVEL="structural", SIGNING_KEY_FILE=str(key))
        stack.drop("own-key")
        stack.certificate("own-key")
        public_key = run("openssl", "pkey", "-in", key, "-pubout").stdout
        self.assertEqual(stack.agent("cat /run/vault-skills/public.pem").stdout, public_key)
        self.assertEqual(stack.in_volume("state", "ls *.pem"), "public.pem")


def model_answers(service: str) -> int:
    return len(re.findall(r'\| 200 \|.*POST +"/api/chat"', stack.logs(service)))


def has_confined_worker() -> bool:
    daemon, *others = stack.probe("vault-skills", "processes")
    filters = [int(process["Seccomp_filters"]) for process in others if "__worker" in process["command"]]
    return any(count > int(daemon["Seccomp_filters"]) for count in filters)


def start_stalled_fetcher(test: unittest.TestCase) -> None:
    """Leaves a real fetcher waiting for its registry, until the test ends."""
    fetcher = stack.compose("run", "--detach", "fetcher", "@acme/never-answers").stdout.strip()
    test.addCleanup(run, "docker", "rm", "--force", fetcher)


@contextmanager
def paused(service: str) -> Iterator[None]:
    stack.compose("pause", service)
    try:
        yield
    finally:
        stack.compose("unpause", service)
