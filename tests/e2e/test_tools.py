"""The standard tools understand the server."""

import grpc
from conftest import run
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)


def test_the_suggested_grpcurl_command_works(serve):
    assert '"margin": "222"' in run("bash", "-c", serve().suggestion).stdout


def test_python_reflection_finds_the_game(serve):
    with grpc.insecure_channel(serve().address) as channel:
        services = ProtoReflectionDescriptorDatabase(channel).get_services()
    assert "game.v1.GameService" in services


def test_promtool_accepts_the_metrics(serve):
    server = serve()
    assert (
        run("coinrow", "arena", "-n", "4", "--server", server.address).returncode == 0
    )
    metrics = server.metrics()
    assert metrics.count("# TYPE coinrow_") == 6
    checked = run("promtool", "check", "metrics", input=metrics)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
