"""The example bots."""

import json
import os
import re
import shutil
import subprocess

from conftest import ROOT, eventually, run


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
    assert f"a match: {total / 100:.2f} " in run("coinrow", "arena", *flags).stdout


def test_an_error_in_choose_shows_as_itself(serve, bot, tmp_path):
    source = bot[1].read_text()
    broken = re.sub(r"return .*state\.row\[0\].*", "return no_such_name", source)
    copy = tmp_path / bot[1].relative_to(ROOT)
    copy.parent.mkdir(parents=True)
    copy.write_text(broken)
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    (tmp_path / "node_modules").symlink_to(ROOT / "examples/node/node_modules")
    ran = run(bot[0], copy, "--server", serve().address)
    assert ran.returncode == 1
    assert re.search("(Name|Reference)Error: .*no_such_name", ran.stderr)
    assert "choose" in ran.stderr and "resuming" not in ran.stderr


def test_a_match_resumes_after_unavailable(serve, spawn, bot):
    server = serve("--shutdown-grace=0s")
    command = [*bot, "--server", server.address, "--matches=1", "--length=20000"]
    playing = spawn(*command, "--opponent=random", stderr=subprocess.PIPE)
    eventually(lambda: server.metric("live_matches"))
    server.process.terminate()
    server.process.wait()
    serve(listen=server.address)
    output, errors = playing.communicate(timeout=120)
    assert "UNAVAILABLE" in errors
    assert output == run(*command, "--opponent=random").stdout


def test_tls_client_certificates_and_the_token(serve, bot, tmp_path):
    def openssl(name, options):
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key"
        command = f"openssl req -x509 {key} -out {name}.pem -subj /CN={name} {options}"
        assert run(*command.split(), cwd=tmp_path).returncode == 0

    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    openssl("ca", "")
    openssl("server", f"{signed} -addext subjectAltName=DNS:localhost")
    openssl("client", signed)
    trusted = {"cwd": tmp_path, "env": {**os.environ, "COINROW_TOKEN": "s3cret"}}
    tls = ["--tls-cert=server.pem", "--tls-key=server.key", "--tls-client-ca=ca.pem"]
    address = serve(*tls, **trusted).address.replace("127.0.0.1", "localhost")

    flags = ["--tls-ca=ca.pem", "--tls-cert=client.pem", "--tls-key=client.key"]
    command = [*bot, "--server", f"https://{address}", *flags]
    assert run(*command, **trusted).stdout.endswith("in 10 matches\n")
    refused = run(*command, cwd=tmp_path)
    assert refused.returncode == 1 and "UNAUTHENTICATED" in refused.stderr

    grpcurl = [
        "grpcurl",
        "-cacert",
        "ca.pem",
        "-cert",
        "client.pem",
        "-key",
        "client.key",
    ]
    call = ["-d", '{"nums":[5]}', address, "game.v1.GameService/Predict"]
    answer = run(*grpcurl, "-H", "authorization: Bearer s3cret", *call, cwd=tmp_path)
    assert json.loads(answer.stdout)["margin"] == "5"
