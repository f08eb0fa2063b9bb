"""The README and docs/ are true: every `console` block prints what it shows."""

import contextlib
import itertools
import json
import math
import queue
import re
from functools import partial

import grpc
import pytest
from conftest import ROOT, blocks, eventually, pb, run, services


def exchanges(page):
    for block in blocks(page, "console"):
        for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            # A command ends with its here-document, or at an unescaped line end.
            end = r"(?<=\nEND)\n" if "<<END" in exchange else r"(?<!\\)\n"
            yield re.split(end, exchange, maxsplit=1)


def squeezed(text):
    return re.sub(r"\s+", "", text)


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [it for it in PAGES if blocks(it, "console")], ids=lambda it: it.name
)
def test_page(serve, page, tmp_path):
    """A page's commands run in order in one folder, so each can use the files of the last."""
    address = serve().address
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command, shown in exchanges(page):
        script = "exec 2>&1; " + command.replace("127.0.0.1:50051", address)
        ran = run("bash", "-c", script, cwd=tmp_path)
        # The docs fold JSON to save room, and write … for what varies or is left out.
        pattern = ".*".join(map(re.escape, squeezed(shown).split("…")))
        assert re.fullmatch(pattern, squeezed(ran.stdout)), f"{command}\n{ran.stdout}"


def test_the_difficulties_are_as_stated():
    page = (ROOT / "docs/cli.md").read_text()
    stated = re.findall(r"\| `(--strategy .*)` \| (\d+) \| (\d+) \|", page)

    def lost(flags, length):
        command = f"coinrow arena {flags} --length {length} -n 10000 --json"
        report = json.loads(run(*command.split()).stdout)
        return str(round(report["pointsLost"]["mean"]))

    assert len(stated) == 7
    assert [(it, lost(it, 10), lost(it, 20)) for it, _, _ in stated] == stated


def test_the_charges_are_as_stated(serve):
    page = (ROOT / "docs/operations.md").read_text()
    stated = dict(re.findall(r"\| (A .*) \| (\d+) KiB \|", page))
    server, measured, requests = serve(), {}, queue.SimpleQueue()

    def measure(name, open_it):
        before = server.metric("memory_budget_used_bytes")
        opened = open_it()
        charge = eventually(lambda: server.metric("memory_budget_used_bytes") - before)
        measured[name] = str(math.ceil(charge / 1024))
        return opened

    def stream(method, first):
        call = method(itertools.chain([first], iter(requests.get, None)))
        next(call)
        return call

    def connect():
        """Each call has a connection to itself, so that no table grows while it is measured."""
        apart = [("grpc.use_local_subchannel_pool", 1)]
        channel = stack.enter_context(grpc.insecure_channel(server.address, apart))
        ready = partial(grpc.channel_ready_future, channel)
        measure("A connection without TLS", lambda: ready().result())
        return channel

    with contextlib.ExitStack() as stack:
        watch = connect().stream_stream("/grpc.health.v1.Health/Watch")
        calls = [
            measure(
                "A health watcher", lambda: stream(lambda _: watch(iter([b""])), None)
            )
        ]
        row = pb.PredictBatchRequest(request=pb.PredictRequest(nums=[1]))
        batch = services.GameServiceStub(connect()).PredictBatch
        calls.append(measure("A batch of short rows", partial(stream, batch, row)))
        for length in [20, 500, 100_000]:
            start = pb.PlayMatchRequest(
                start=pb.StartMatch(deal=pb.Deal(length=length))
            )
            name = f"A match on {length:,} dealt numbers"
            play = services.GameServiceStub(connect()).PlayMatch
            calls.append(measure(name, partial(stream, play, start)))
    for _ in calls:
        requests.put(None)
    assert measured == stated
