"""Two replicas behind the HAProxy configuration that we ship."""

import os
import signal
import socket
import subprocess

import pytest
from conftest import ROOT, eventually, run

HEALTH_CHECKS = 'calls_total{method="Health",status="OK"}'


@pytest.fixture
def cluster(serve, spawn, tmp_path):
    replicas = [serve("--shutdown-grace=1h"), serve("--shutdown-grace=1h")]
    with socket.create_server(("127.0.0.1", 0)) as spare:
        frontend = f"127.0.0.1:{spare.getsockname()[1]}"
    addresses = {f"REPLICA_{n}": one.address for n, one in enumerate(replicas, 1)}
    log = tmp_path / "haproxy.log"
    with log.open("w") as errors:
        environment = {**os.environ, "FRONTEND": frontend, **addresses}
        config = ROOT / "examples/haproxy.cfg"
        spawn("haproxy", "-f", config, env=environment, stderr=errors)
    eventually(lambda: all(one.metric(HEALTH_CHECKS) > 1 for one in replicas))
    assert "DOWN" not in log.read_text()
    return frontend, replicas, log


def busy(replicas):
    return next((one for one in replicas if one.metric("live_matches")), None)


def test_matches_survive_a_killed_replica_with_the_same_moves(cluster, spawn, bot):
    frontend, replicas, _ = cluster
    command = [*bot, "--server", frontend, "--opponent=random", "--length=20000"]
    unbroken = run(*command, "--matches=2")
    assert unbroken.stdout.endswith("in 2 matches\n") and not unbroken.stderr

    playing = spawn(*command, "--matches=2", stderr=subprocess.PIPE)
    victim = eventually(lambda: busy(replicas))
    (survivor,) = [one for one in replicas if one is not victim]
    # A few scrapes later, the match has made some moves.
    scrapes = iter(range(15))
    eventually(lambda: victim.metric("live_matches") and next(scrapes) == 14)
    victim.process.send_signal(signal.SIGKILL)

    output, errors = playing.communicate(timeout=120)
    assert output == unbroken.stdout and "resuming at ply" in errors
    starts = [
        line for line in survivor.log.read_text().splitlines() if "started" in line
    ]
    assert any(not line.endswith("resumed_moves=0") for line in starts)


def test_a_draining_replica_leaves_the_pool_and_keeps_its_match(cluster, spawn):
    frontend, replicas, log = cluster
    play = ["coinrow", "play", "1", "2", "--server", frontend]
    playing = spawn(*play, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    draining = eventually(lambda: busy(replicas))
    draining.process.terminate()
    eventually(lambda: "is DOWN" in log.read_text())

    arena = run("coinrow", "arena", "--server", frontend)
    assert "1000 finished, 0 failed" in arena.stdout
    output, errors = playing.communicate("r\n", timeout=30)
    assert (output.endswith("You win.\n"), errors) == (True, "")
    assert draining.process.wait(timeout=30) == 0
