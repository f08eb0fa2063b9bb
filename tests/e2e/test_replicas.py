"""Two replicas behind the HAProxy and nginx configurations that we ship."""

import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from conftest import ROOT, eventually, free_address, run

HEALTH_CHECKS = 'calls_total{method="Health",status="OK"}'


@pytest.fixture
def cluster(serve, spawn, tmp_path):
    replicas = [serve("--shutdown-grace=1h"), serve("--shutdown-grace=1h")]
    frontend = free_address()
    addresses = {f"REPLICA_{n}": one.address for n, one in enumerate(replicas, 1)}
    log = tmp_path / "haproxy.log"
    with log.open("w") as errors:
        environment = {**os.environ, "FRONTEND": frontend, **addresses}
        config = ROOT / "examples/deploy/haproxy.cfg"
        spawn("haproxy", "-f", config, env=environment, stderr=errors)
    eventually(lambda: all(one.metric(HEALTH_CHECKS) > 1 for one in replicas))
    assert "DOWN" not in log.read_text()
    return frontend, replicas, log


def busy(replicas):
    return next((one for one in replicas if one.metric("live_matches")), None)


def test_matches_survive_a_killed_replica_with_the_same_moves(cluster, spawn, bot):
    frontend, replicas, _ = cluster
    # The compiled bots need a longer row, for the match to be under way when it is cut.
    length = 60000 if len(bot) == 1 else 20000
    command = [*bot, "--server", frontend, "--opponent=random", f"--length={length}"]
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
    assert any("resumed_moves=0" not in line for line in starts)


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


def hold_matches(frontend, replicas, spawn):
    """Opens 300 matches on one connection, and waits until all of them are live."""
    never = "sh -c 'exec sleep 60'"
    flags = ["-n", "300", "-c", "300", "--move-timeout", "1m", "--server", frontend]
    spawn("coinrow", "arena", "--bot", never, "--protocol=json", *flags)
    eventually(lambda: sum(one.metric("live_matches") for one in replicas) == 300)


def test_haproxy_passes_hundreds_of_matches_on_one_connection(cluster, spawn):
    frontend, replicas, _ = cluster
    hold_matches(frontend, replicas, spawn)


def test_haproxy_notices_not_serving_without_a_timeout(spawn, tmp_path):
    check = grpc.unary_unary_rpc_method_handler(lambda *_: b"\x08\x02")
    health = grpc.method_handlers_generic_handler(
        "grpc.health.v1.Health", {"Check": check}
    )
    unwell = grpc.server(ThreadPoolExecutor(), [health])
    address = f"127.0.0.1:{unwell.add_insecure_port('127.0.0.1:0')}"
    unwell.start()
    ran = run("coinrow", "health", "--server", address)
    assert ran.returncode == 1 and "NOT_SERVING" in ran.stderr

    addresses = {"FRONTEND": free_address(), "REPLICA_1": address, "REPLICA_2": address}
    config = ROOT / "examples/deploy/haproxy.cfg"
    proxy = spawn(
        "haproxy", "-f", config, env={**os.environ, **addresses}, stderr=subprocess.PIPE
    )
    verdict = next(line for line in proxy.stderr if "is DOWN" in line)
    unwell.stop(0)
    assert "did not match" in verdict and "timeout" not in verdict


@pytest.fixture
def nginx(serve, spawn, tmp_path):
    def start(without="$^", adding=""):
        replicas, frontend = [serve(), serve()], free_address()
        config = (ROOT / "examples/deploy/nginx.conf").read_text()
        config = re.sub(without, "", config).replace("127.0.0.1:50051", frontend)
        config = config.replace(
            "location / {",
            f"location /game.v1 {{ {adding} grpc_pass grpc://coinrow; }} location / {{",
        )
        for port, replica in zip([50052, 50053], replicas, strict=True):
            config = config.replace(f"127.0.0.1:{port}", replica.address)
        (tmp_path / "nginx.conf").write_text(config)
        spawn("nginx", "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf")
        eventually(
            lambda: run("coinrow", "health", "--server", frontend).returncode == 0
        )
        return frontend, replicas

    return start


def test_nginx_passes_long_rows_long_batches_and_many_matches(nginx, spawn):
    frontend, replicas = nginx()
    rows = "1000000 " * 900_000 + "\n" + ("99999 " * 500 + "\n") * 3000
    ran = run("coinrow", "predict", "--server", frontend, input=rows)
    assert (ran.stdout.count("A draw"), ran.stderr) == (3001, "")
    hold_matches(frontend, replicas, spawn)


def test_nginx_fails_no_call_while_the_replicas_restart_in_turn(nginx, serve):
    frontend, replicas = nginx()

    def failures():
        predict = ["coinrow", "predict", "1", "5", "--server", frontend]
        return sum(run(*predict).returncode != 0 for _ in range(10))

    for replica in replicas:
        replica.process.terminate()
        replica.process.wait()
        assert failures() == 0
        serve(listen=replica.address)
        assert failures() == 0


def test_no_match_is_lost_to_the_goaways_of_a_default_nginx(nginx):
    frontend, _ = nginx(without=r"(keepalive_requests|http2_max_concurrent_streams) .*")
    ran = run("coinrow", "arena", "-n", "5000", "-c", "500", "--server", frontend)
    assert "5000 finished, 0 failed" in ran.stdout


@pytest.mark.parametrize("command", ["predict 1 5", "play 1 5", "review 1 --moves=L"])
def test_a_refusal_by_nginx_ends_a_command_and_is_named(nginx, command):
    frontend, _ = nginx(adding="deny all;")
    ran = run("coinrow", *command.split(), "--server", frontend, input="")
    assert ran.returncode == 1 and len(ran.stderr.splitlines()) == 1
    assert "other than coinrow answered with HTTP 403" in ran.stderr


def test_health_says_that_nginx_cannot_reach_the_server(nginx):
    frontend, replicas = nginx()
    for replica in replicas:
        replica.process.kill()
        replica.process.wait()
    ran = run("coinrow", "health", "--server", frontend)
    assert ran.returncode == 1
    assert "HTTP 502 Bad Gateway; the proxy cannot reach the server" in ran.stderr


def test_a_job_goes_on_under_the_size_limit_of_nginx_until_one_row_passes_it(nginx):
    frontend, _ = nginx(without="client_max_body_size .*")
    rows = ("99999 " * 500 + "\n") * 3000 + "1000000 " * 900_000 + "\n1 1\n"
    ran = run("coinrow", "predict", "--server", frontend, input=rows)
    assert (ran.returncode, ran.stdout.count("A draw")) == (1, 3000)
    assert "stopped at line 3001" in ran.stderr and "client_max_body_size" in ran.stderr


def test_a_match_that_passes_the_size_limit_of_nginx_names_it(nginx, tmp_path):
    frontend, _ = nginx(without="client_max_body_size .*")
    (tmp_path / "row").write_text("1000000 " * 900_000)
    play = ["coinrow", "play", "--file", tmp_path / "row", "--server", frontend]
    ran = run(*play, input="")
    assert ran.returncode == 1 and "client_max_body_size" in ran.stderr


@pytest.fixture
def traefik(serve, spawn, tmp_path):
    flags = ["--shutdown-grace=0s", "--max-row-length=20000"]
    replicas, frontend = [serve(*flags), serve(*flags)], free_address()
    config = (ROOT / "examples/deploy/traefik.yml").read_text()
    for port, address in enumerate([frontend, *(it.address for it in replicas)], 50051):
        config = config.replace(f"127.0.0.1:{port}", address)
    (tmp_path / "traefik.yml").write_text(config)
    spawn("traefik", "--configFile=traefik.yml", cwd=tmp_path)
    eventually(lambda: run("coinrow", "health", "--server", frontend).returncode == 0)
    return frontend, replicas


def test_traefik_passes_one_match_after_another(traefik, bot):
    """It holds a stream's status back until the client has closed its own side."""
    frontend, _ = traefik
    played = run(*bot, "--server", frontend, "--deadline=20")
    assert played.stdout.endswith("in 10 matches\n") and not played.stderr


def test_traefik_passes_the_arena_and_a_batch(traefik):
    frontend, _ = traefik
    arena = run("coinrow", "arena", "-n", "200", "--server", frontend)
    assert "200 finished, 0 failed" in arena.stdout
    batch = run("coinrow", "predict", "--server", frontend, input="1 1 1 1\n" * 3000)
    assert (batch.stdout.count("A draw"), batch.stderr) == (3000, "")


def test_traefik_passes_hundreds_of_matches_on_one_connection(traefik, spawn):
    hold_matches(*traefik, spawn)


def test_a_refusal_comes_through_traefik(traefik):
    frontend, _ = traefik
    ran = run("coinrow", "play", "--length=20001", "--server", frontend, input="")
    assert ran.returncode == 1 and "20001 numbers are too many" in ran.stderr


def test_matches_outlast_a_replica_behind_traefik(traefik, spawn):
    frontend, replicas = traefik
    flags = ["-n", "20", "-c", "20", "--length=4000", "--server", frontend]
    arena = spawn("coinrow", "arena", *flags)
    eventually(lambda: busy(replicas)).process.terminate()
    assert "20 finished, 0 failed" in arena.communicate(timeout=120)[0]
