"""The standard tools understand the server."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
from conftest import ROOT, pb, run, services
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
    assert metrics.count("# TYPE coinrow_") == 8
    checked = run("promtool", "check", "metrics", input=metrics)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")


def test_grpcio_may_send_ahead_on_sixteen_batches(serve):
    row = pb.PredictBatchRequest(request=pb.PredictRequest(nums=[1, 5, 2]))
    with (
        grpc.insecure_channel(serve().address) as channel,
        ThreadPoolExecutor(16) as pool,
    ):
        batch = services.GameServiceStub(channel).PredictBatch
        counts = pool.map(
            lambda _: sum(1 for _ in batch(iter([row] * 6000))), range(16)
        )
        assert list(counts) == [6000] * 16


def test_grpcio_with_two_replicas_loses_no_call_when_one_drains(serve, spawn):
    replicas = [serve("--shutdown-grace=1h"), serve()]
    holding = ["coinrow", "play", "--server", replicas[0].address]
    spawn(*holding, stdin=subprocess.PIPE).stdout.readline()
    target = "ipv4:" + ",".join(replica.address for replica in replicas)
    with grpc.insecure_channel(
        target, [("grpc.default_authority", "coinrow")]
    ) as channel:
        predict = services.GameServiceStub(channel).Predict
        for call in range(1000):
            if call == 100:
                replicas[0].process.terminate()
            assert predict(pb.PredictRequest(nums=[5]), timeout=30).margin == 5
    served = [
        one.metric('calls_total{method="Predict",status="OK"}') for one in replicas
    ]
    assert min(served) > 0 and sum(served) == 1000


def test_systemd_accepts_the_unit(tmp_path):
    unit = (ROOT / "examples/deploy/coinrow.service").read_text()
    path = tmp_path / "coinrow.service"
    path.write_text(unit.replace("/usr/local/bin/coinrow", shutil.which("coinrow")))
    checked = run("systemd-analyze", "verify", path)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
