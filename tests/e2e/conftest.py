"""Real clients against the `coinrow` that is on PATH. `.ci/run` installs what they need."""

import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BOTS = {
    "python": [sys.executable, ROOT / "examples/python/bot.py"],
    "node": ["node", ROOT / "examples/node/bot.mjs"],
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
        process.kill()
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
