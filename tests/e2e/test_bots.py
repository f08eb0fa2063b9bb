"""The example bots."""

import contextlib
import os
import re
import shutil
import signal
import socket
import socketserver
import subprocess
import threading

import pytest
from conftest import BOTS, ROOT, eventually, run


def test_points_lost_are_exact_past_53_bits(serve, bot):
    address, largest = serve().address, 2**61 // 6
    deal = ["--length", "6", "--max", str(largest)]
    lines = run(*bot, "--server", address, "--matches", "20", *deal).stdout.splitlines()
    losses = []
    for line in lines[:-1]:
        seed, seat, lost, moves = re.findall(r"\d+|first|second|[LR]{6}", line)
        replay = run("coinrow", "play", "--seed", seed, "--moves", moves, *deal).stdout
        assert re.search(f"{seat.title()}: .* {lost} points lost", replay)
        losses.append(int(lost))
    assert lines[-1] == f"lost {sum(losses)} points in 20 matches"
    assert any(float(lost) != lost for lost in losses)


def test_a_bot_plays_as_the_arena_does(serve, bot):
    flags = ["--server", serve().address, "--matches", "100"]
    total = int(run(*bot, *flags).stdout.splitlines()[-1].split()[1])
    assert f"loses {total / 100:.2f} points" in run("coinrow", "arena", *flags).stdout


def test_all_four_play_the_same_moves_with_gzip_and_a_deadline(serve):
    server = serve(env={**os.environ, "COINROW_TOKEN": "s3cret"})
    flags = ["--server", server.address, "--length=700", "--opponent=random"]
    trusted = {"env": {**os.environ, "COINROW_TOKEN": "s3cret"}}
    plain = run(*BOTS["python"], *flags, **trusted).stdout
    assert plain.endswith("in 10 matches\n")
    for bot in BOTS.values():
        ran = run(*bot, *flags, "--gzip", "--deadline=60", **trusted)
        assert (ran.stdout, ran.returncode) == (plain, 0), ran.stderr
        assert "resuming" not in ran.stderr


def test_a_token_goes_in_the_clear_only_where_the_network_is_trusted(serve, bot):
    secret = {"env": {**os.environ, "COINROW_TOKEN": "s3cret"}}
    # This reaches loopback, but the bots do not count it as loopback.
    address = serve(**secret).address.replace("127.0.0.1", "0.0.0.0")
    refused = run(*bot, "--server", address, **secret)
    assert refused.returncode == 1 and "--trust-network" in refused.stderr
    allowed = run(*bot, "--server", address, "--trust-network", **secret)
    assert allowed.stdout.endswith("in 10 matches\n"), allowed.stderr


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a server, and holds its answers after the first 30 kB."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.passed = target, 0
        self.is_holding, self.is_released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, client, _):
        with socket.create_connection(self.target.split(":")) as server:
            threading.Thread(
                target=self.pump, args=(client, server, False), daemon=True
            ).start()
            self.pump(server, client, True)

    def pump(self, source, sink, is_answers):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while piece := source.recv(1 << 16):
                self.passed += len(piece) * is_answers
                if is_answers and self.passed > 30_000:
                    self.is_holding.set()
                    self.is_released.wait()
                sink.sendall(piece)
            sink.shutdown(socket.SHUT_WR)


def test_a_bot_that_is_paused_past_its_deadline_resumes(serve, spawn, bot):
    server = serve()
    relay = Relay(server.address)
    match = [*bot, "--matches=1", "--length=10000", "--server"]
    command = [*match, server.address]
    relayed = [*match, f"127.0.0.1:{relay.server_address[1]}", "--deadline=3"]
    playing = spawn(*relayed, stderr=subprocess.PIPE)
    # The match cannot finish while its answers are held.
    assert relay.is_holding.wait(30)
    playing.send_signal(signal.SIGSTOP)
    expired = 'calls_total{method="PlayMatch",status="DEADLINE_EXCEEDED"}'
    eventually(lambda: server.metric(expired))
    relay.is_released.set()
    playing.send_signal(signal.SIGCONT)
    output, errors = playing.communicate(timeout=120)
    assert "resuming" in errors and output == run(*command).stdout


@pytest.mark.parametrize("language", BOTS)
def test_a_copied_example_works_or_says_what_is_missing(serve, language, tmp_path):
    folder, address = tmp_path / "a" / "b" / "my bot", serve().address
    built = shutil.ignore_patterns("node_modules", "bot", "build", "gamev1")
    shutil.copytree(ROOT / "examples" / language, folder, ignore=built)
    (tmp_path / "node_modules").symlink_to(ROOT / "examples/node/node_modules")
    *interpreter, program = BOTS[language]
    play = [*interpreter, folder / program.name, "--server", address]
    first_step = play if interpreter else [folder / "build.sh"]

    ran = run(*first_step)
    assert ran.returncode == 1 and "game.proto is missing; copy it" in ran.stderr
    shutil.copy(ROOT / "proto/game.proto", folder)
    assert run(*first_step).returncode == 0
    assert run(*play).stdout.endswith("in 10 matches\n")


def test_an_error_in_choose_shows_as_itself(serve, script_bot, tmp_path):
    interpreter, program = script_bot
    source = program.read_text()
    copy = tmp_path / program.name
    copy.write_text(
        re.sub(r"return .*state\.row\[0\].*", "return no_such_name", source)
    )
    shutil.copy(ROOT / "proto/game.proto", tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "examples/node/node_modules")
    ran = run(interpreter, copy, "--server", serve().address)
    assert ran.returncode == 1
    assert re.search("(Name|Reference)Error: .*no_such_name", ran.stderr)
    assert "choose" in ran.stderr and "resuming" not in ran.stderr


def test_the_rust_example_plays_as_the_others_do(serve):
    address = serve().address
    ours = run(ROOT / "target/debug/examples/remote_bot", address).stdout.splitlines()
    theirs = run(*BOTS["python"], "--server", address).stdout
    assert len(ours) == 3 and all(line in theirs for line in ours)


def test_a_match_resumes_after_unavailable(serve, spawn, bot):
    server = serve("--shutdown-grace=0s")
    command = [*bot, "--server", server.address, "--matches=1", "--length=20000"]
    playing = spawn(*command, "--opponent=random", stderr=subprocess.PIPE)
    eventually(lambda: server.metric("live_matches"))
    server.process.terminate()
    server.process.wait()
    serve(listen=server.address)
    output, errors = playing.communicate(timeout=120)
    assert "UNAVAILABLE" in errors.upper()
    assert output == run(*command, "--opponent=random").stdout
