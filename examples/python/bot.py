"""A coinrow bot. Edit choose(), then run this against `coinrow serve`."""

import argparse
import functools
import os
import queue
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import grpc

# grpc compiles the proto at start-up, and looks for it on the module path.
HERE = Path(__file__).resolve().parent
PLACES = [HERE, HERE / "proto", HERE / "../proto", HERE / "../../proto"]
FOUND = [place for place in PLACES if (place / "game.proto").is_file()]
if not FOUND:
    sys.exit(f"game.proto is missing; copy it into {HERE}")
sys.path.append(str(FOUND[0].resolve()))
pb, services = grpc.protos_and_services("game.proto")


@dataclass
class State:
    row: list[int]  # the numbers that remain
    ply: int  # how many moves have been played
    my_score: int
    their_score: int


def choose(state: State) -> Literal["left", "right"]:
    """Pick the end to take. This takes the larger one; you can do better."""
    return "left" if state.row[0] >= state.row[-1] else "right"


SIDES = {"left": pb.SIDE_LEFT, "right": pb.SIDE_RIGHT}
# A proxy that loses its server resets the stream, which reads as CANCELLED or INTERNAL.
RESUMABLE = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL"}
MAX_RETRIES = 60


def play_stream(open_stream: Any, start: Any) -> Any:
    """Play on one stream to the result, adding each move to start.moves."""
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    requests.put(pb.PlayMatchRequest(start=start))
    # choose() runs here, not in the request iterator, where grpc would hide its errors.
    try:
        for response in open_stream(iter(requests.get, None)):
            if response.HasField("started"):
                dealt = list(response.started.dealt)
                left = list(start.moves).count(pb.SIDE_LEFT)
            if response.HasField("rejection"):
                raise RuntimeError(response.rejection.message)
            start.moves.extend(move.side for move in response.moves)
            left += sum(move.side == pb.SIDE_LEFT for move in response.moves)
            if response.HasField("result"):
                result = response.result
                # Some proxies hold the status until our side closes.
                requests.put(None)
                continue
            now, scores = response.state, response.state.scores
            mine, theirs = scores.first, scores.second
            if start.client_seat == pb.PLAYER_SECOND:
                mine, theirs = theirs, mine
            row = dealt[left : left + now.remaining]
            side = pb.SIDE_LEFT  # The last number leaves nothing to choose.
            if len(row) > 1:
                side = SIDES[choose(State(row, now.ply, mine, theirs))]
            requests.put(pb.PlayMatchRequest(move=pb.MakeMove(side=side, ply=now.ply)))
        return result
    finally:
        requests.put(None)


def play(open_stream: Any, start: Any) -> Any:
    """Play a match, resuming it from the moves so far if its stream is lost."""
    retries = 0
    while True:
        plies = len(start.moves)
        try:
            return play_stream(open_stream, start)
        except grpc.RpcError as error:
            retries = 1 if len(start.moves) > plies else retries + 1
            problem = f"{error.code().name}: {error.details()}"
            if error.code().name not in RESUMABLE or retries > MAX_RETRIES:
                sys.exit(problem)
            print(f"resuming at ply {len(start.moves)}: {problem}", file=sys.stderr)
            time.sleep(0.5)


def connect(args: argparse.Namespace) -> grpc.Channel:
    address = args.server.split("://")[-1]
    files = (args.tls_ca, args.tls_key, args.tls_cert)
    if not any(files) and not args.server.startswith("https://"):
        is_local = re.fullmatch(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", address)
        if os.environ.get("COINROW_TOKEN") and not is_local and not args.trust_network:
            sys.exit("the token would go in the clear; use TLS, or --trust-network")
        return grpc.insecure_channel(address)
    ca, key, cert = (path and path.read_bytes() for path in files)
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(ca, key, cert))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051")
    for flag, default in [("matches", 10), ("seed", 1), ("length", 20), ("max", 100)]:
        parser.add_argument(f"--{flag}", type=int, default=default)
    strategies = ["optimal", "parity", "greedy", "random"]
    parser.add_argument("--opponent", choices=strategies, default="optimal")
    for flag in ["ca", "cert", "key"]:
        parser.add_argument(f"--tls-{flag}", type=Path)
    parser.add_argument("--trust-network", action="store_true")
    parser.add_argument("--gzip", action="store_true")
    parser.add_argument("--deadline", type=float, default=3600)
    args = parser.parse_args()
    token = os.environ.get("COINROW_TOKEN")
    metadata = [("authorization", f"Bearer {token.strip()}")] if token else []

    total = 0
    with connect(args) as channel:
        open_stream = functools.partial(
            services.GameServiceStub(channel).PlayMatch,
            metadata=metadata,
            timeout=args.deadline,
            compression=grpc.Compression.Gzip if args.gzip else None,
        )
        for index in range(args.matches):
            seed, seat = args.seed + index // 2, ["first", "second"][index % 2]
            start = pb.StartMatch(
                deal=pb.Deal(length=args.length, max=args.max),
                seed=seed,
                client_seat=f"PLAYER_{seat.upper()}",
                strategy=f"STRATEGY_{args.opponent.upper()}",
            )
            lost = getattr(play(open_stream, start), seat).points_lost
            moves = "".join("L" if m == pb.SIDE_LEFT else "R" for m in start.moves)
            print(f"seed {seed} as {seat}: lost {lost} points, {moves}")
            total += lost
    print(f"lost {total} points in {args.matches} matches")


if __name__ == "__main__":
    main()
