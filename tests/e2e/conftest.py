"""Real clients against the `coinrow` that is on PATH. `.ci/run` installs what they need."""

import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import grpc
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "proto"))
pb, services = grpc.protos_and_services("game.proto")
BOTS = {
    "python": [sys.executable, ROOT / "examples/python/bot.py"],
    "node": ["node", ROOT / "examples/node/bot.mjs"],
    "go": [ROOT / "examples/go/bot"],
    "java": [ROOT / "examples/java/bot"],
}


def run(*command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"127.0.0.1:{spare.getsockname()[1]}"


def blocks(page, language):
    """The fenced blocks of a page of the docs."""
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        self.address = process.stdout.readline().split()[-1]
        self.metrics_url = process.stdout.readline().split()[-1]
        self.suggestion = process.stdout.readline().removeprefix("Try: ")

    def metrics(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.metrics_url) as page:
            return page.read().decode()

    def metric(self, series):
        found = re.search(f"^coinrow_{series} (.*)", self.metrics(), re.MULTILINE)
        return int(found[1]) if found else 0


@pytest.fixture
def spawn():
    """Starts processes, and kills those that are left when the test ends."""
    processes = []

    def start(*command, **options):
        options = {"stdout": subprocess.PIPE, "text": True, **options}
        processes.append(subprocess.Popen(command, **options))
        return processes[-1]

    yield start
    for process in processes:
        # A signal that can be caught lets nginx stop its workers.
        process.terminate() if process.args[0] == "nginx" else process.kill()
        process.wait()


@pytest.fixture
def serve(spawn, tmp_path_factory):
    def start(*flags, listen="127.0.0.1:0", **options):
        log = tmp_path_factory.mktemp("server") / "log"
        ports = [f"--listen={listen}", "--metrics-listen=127.0.0.1:0"]
        with log.open("w") as errors:
            process = spawn(
                "coinrow", "serve", *ports, *flags, stderr=errors, **options
            )
        return Server(process, log)

    return start


@pytest.fixture(params=BOTS)
def bot(request):
    return BOTS[request.param]


@pytest.fixture(params=["python", "node"])
def script_bot(request):
    return BOTS[request.param]


@pytest.fixture
def certificates(tmp_path):
    """A folder in which the docs' openssl commands have been run."""
    (commands,) = [it for it in blocks("docs/operations.md", "sh") if "openssl" in it]
    ran = run("sh", "-ec", commands, cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    return tmp_path
