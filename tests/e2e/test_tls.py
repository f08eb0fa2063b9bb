"""Certificates that openssl makes: those of the docs, and those of the usual mistakes."""

import json
import os

import pytest
from conftest import free_address, run

SERVER = ["--tls-cert=server.pem", "--tls-key=server.key"]
MUTUAL = [*SERVER, "--tls-client-ca=ca.pem"]
CLIENT = ["--tls-ca=ca.pem", "--tls-cert=client.pem", "--tls-key=client.key"]
BAD = ["--tls-cert=bad.pem", "--tls-key=bad.key"]

REQUEST = "openssl req -nodes -keyout bad.key -subj /CN=localhost"
SIGNED = "-CA ca.pem -CAkey ca.key -out bad.pem"
AUTHORITY = f"{REQUEST} -x509 -newkey rsa:2048 {SIGNED}"
VERSION_1 = f"{REQUEST} -newkey rsa:2048 | openssl x509 -req {SIGNED}"
P_521 = f"{REQUEST} -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-521 {SIGNED}"

COPY = "cp server.pem bad.pem; cp server.key bad.key; openssl"
ENCRYPTING = f"{COPY} pkey -in server.key -out bad.key -aes256 -passout pass:secret"
DER_KEY = f"{COPY} pkey -in server.key -out bad.key -outform der"
DER_CERTIFICATE = f"{COPY} x509 -in server.pem -out bad.pem -outform der"


def complaint(address, *flags, **options):
    ran = run("coinrow", "health", "--server", address, *flags, **options)
    assert ran.returncode == 1 and len(ran.stderr.splitlines()) == 1
    return ran.stderr


def test_the_docs_certificates_work_with_a_token(serve, script_bot, certificates):
    trusted = {"cwd": certificates, "env": {**os.environ, "COINROW_TOKEN": "s3cret"}}
    address = serve(*MUTUAL, **trusted).address.replace("127.0.0.1", "localhost")
    command = [*script_bot, "--server", f"https://{address}", *CLIENT]
    assert run(*command, **trusted).stdout.endswith("in 10 matches\n")
    refused = run(*command, cwd=certificates)
    assert refused.returncode == 1 and "UNAUTHENTICATED" in refused.stderr

    probe = run("coinrow", "health", "--server", address, *CLIENT, cwd=certificates)
    assert (probe.returncode, probe.stdout) == (0, "SERVING\n")

    grpcurl = ["grpcurl", "-cacert=ca.pem", "-cert=client.pem", "-key=client.key"]
    call = ["-d", '{"nums":[5]}', address, "game.v1.GameService/Predict"]
    header = ["-expand-headers", "-H", "authorization: Bearer ${COINROW_TOKEN}"]
    answer = run(*grpcurl, *header, *call, **trusted)
    assert json.loads(answer.stdout)["margin"] == "5"


@pytest.mark.parametrize(
    ("making", "cure"),
    [
        (VERSION_1, "version 3"),
        (P_521, "P-256"),
        (ENCRYPTING, "the key is encrypted"),
        (f"{ENCRYPTING} -traditional", "the key is encrypted"),
        (DER_KEY, "bad.key is in binary DER form"),
        (DER_CERTIFICATE, "bad.pem is in binary DER form"),
    ],
)
def test_what_cannot_be_loaded_names_its_cure(serve, certificates, making, cure):
    assert run("sh", "-c", making, cwd=certificates).returncode == 0
    started = run("coinrow", "serve", "--listen=127.0.0.1:0", *BAD, cwd=certificates)
    assert started.returncode == 1 and cure in started.stderr
    address = serve(*MUTUAL, cwd=certificates).address
    assert cure in complaint(address, "--tls-ca=ca.pem", *BAD, cwd=certificates)


def test_a_certificate_that_is_an_authority_names_its_cure(serve, certificates):
    here = {"cwd": certificates}
    assert run("sh", "-c", AUTHORITY, **here).returncode == 0
    assert "CA:FALSE" in complaint(serve(*BAD, **here).address, CLIENT[0], **here)
    address = serve(*MUTUAL, **here).address
    for _ in range(20):
        assert "CA:FALSE" in complaint(address, CLIENT[0], *BAD, **here)


def test_the_wrong_scheme_or_missing_flags_name_their_cure(serve, certificates):
    here = {"cwd": certificates}
    plain, mutual = serve().address, serve(*MUTUAL, **here).address
    # These errors race with the server's closing of the socket, so each is tried many times.
    for _ in range(20):
        assert "use http://" in complaint(f"https://{plain}", CLIENT[0], **here)
        assert "https://" in complaint(f"http://{mutual}")
        assert "--tls-cert and --tls-key" in complaint(mutual, CLIENT[0], **here)
    assert "--tls-ca" in complaint(f"https://{mutual}")


def test_an_intermediate_in_the_ca_file_expires_with_its_root(serve, certificates):
    script = f"""
        set -e
        {REQUEST} -x509 -newkey rsa:2048 -subj /CN=middle {SIGNED}
        openssl x509 -in ca.pem -key ca.key -days -1 -out dead.pem
        cat dead.pem bad.pem > chain.pem
    """
    assert run("sh", "-c", script, cwd=certificates).returncode == 0
    flags = ["--listen=127.0.0.1:0", *SERVER, "--tls-client-ca=chain.pem"]
    started = run("coinrow", "serve", *flags, cwd=certificates)
    assert "every certificate in it has expired" in started.stderr

    # A new root of the same name did not sign the intermediate, so both still count as expired.
    script = f"{REQUEST} -x509 -newkey rsa:2048 -subj /CN=ca >> chain.pem"
    assert run("sh", "-c", script, cwd=certificates).returncode == 0
    server = serve(*SERVER, "--tls-client-ca=chain.pem", cwd=certificates)
    assert server.log.read_text().count("a client CA has expired") == 2


def test_a_system_without_cas_is_told_to_name_one(tmp_path):
    (tmp_path / "none.pem").write_text("")
    bare = {**os.environ, "SSL_CERT_FILE": tmp_path / "none.pem", "SSL_CERT_DIR": ""}
    said = complaint(f"https://{free_address()}", env=bare)
    assert "no CA certificates" in said and "--tls-ca" in said
