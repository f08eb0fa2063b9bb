// A coinrow bot. Edit choose(), then run this against `coinrow serve`.

import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

/**
 * Picks the end to take. This takes the larger one; you can do better.
 * `row` holds the numbers that remain, and `ply` counts the moves played.
 * @param {{row: bigint[], ply: number, myScore: bigint, theirScore: bigint}} state
 * @returns {"left" | "right"}
 */
function choose(state) {
  return state.row[0] >= state.row[state.row.length - 1] ? "left" : "right";
}

const proto = ["./", "proto/", "../proto/", "../../proto/"]
  .map((folder) => fileURLToPath(new URL(`${folder}game.proto`, import.meta.url)))
  .find(existsSync);
if (!proto) throw new Error("game.proto is missing; copy it into this file's folder");
// 64-bit values arrive as strings and become bigints: a Number would round them.
const definition = protoLoader.loadSync(proto, { longs: String, enums: String, arrays: true });
const { GameService } = /** @type {any} */ (grpc.loadPackageDefinition(definition)).game.v1;

// A proxy that loses its server resets the stream, which reads as CANCELLED or INTERNAL.
const RESUMABLE = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED", "INTERNAL"];
const MAX_RETRIES = 60;

/** @typedef {{clientSeat: string, moves: string[], [field: string]: unknown}} Start */

/**
 * Plays on one stream to the result, adding each move to start.moves.
 * @param {grpc.ClientDuplexStream<object, any>} stream
 * @param {Start} start
 * @returns {Promise<any>}
 */
async function playStream(stream, start) {
  /** @type {bigint[]} */
  let dealt = [];
  let result;
  let left = start.moves.filter((side) => side === "SIDE_LEFT").length;
  stream.write({ start });
  for await (const response of stream) {
    if (response.started) dealt = response.started.dealt.map(BigInt);
    if (response.rejection) throw new Error(response.rejection.message);
    for (const { side } of response.moves) {
      start.moves.push(side);
      if (side === "SIDE_LEFT") left += 1;
    }
    result = response.result;
    if (result) {
      stream.end();
      continue;
    }
    const { ply, remaining, scores } = response.state;
    const both = [BigInt(scores.first), BigInt(scores.second)];
    const [myScore, theirScore] = start.clientSeat === "PLAYER_FIRST" ? both : both.reverse();
    const row = dealt.slice(left, left + remaining);
    // The last number leaves nothing to choose.
    const side = row.length > 1 ? choose({ row, ply, myScore, theirScore }) : "left";
    stream.write({ move: { side: `SIDE_${side.toUpperCase()}`, ply } });
  }
  return result;
}

/**
 * Plays a match, resuming it from the moves so far if its stream is lost.
 * @param {() => grpc.ClientDuplexStream<object, any>} open
 * @param {Start} start
 * @returns {Promise<any>}
 */
async function play(open, start) {
  for (let retries = 0; ; await sleep(500)) {
    const plies = start.moves.length;
    try {
      return await playStream(open(), start);
    } catch (caught) {
      const error = /** @type {grpc.ServiceError} */ (caught);
      if (!(error?.metadata instanceof grpc.Metadata)) throw caught;
      retries = start.moves.length > plies ? 1 : retries + 1;
      const problem = `${grpc.status[error.code]}: ${error.details}`;
      if (!RESUMABLE.includes(grpc.status[error.code]) || retries > MAX_RETRIES) {
        console.error(problem);
        process.exit(1);
      }
      console.error(`resuming at ply ${start.moves.length}: ${problem}`);
    }
  }
}

const { values: args } = parseArgs({
  options: {
    server: { type: "string", default: "127.0.0.1:50051" },
    matches: { type: "string", default: "10" },
    seed: { type: "string", default: "1" },
    length: { type: "string", default: "20" },
    max: { type: "string", default: "100" },
    opponent: { type: "string", default: "optimal" },
    gzip: { type: "boolean", default: false },
    deadline: { type: "string", default: "3600" },
    "tls-ca": { type: "string" },
    "tls-cert": { type: "string" },
    "tls-key": { type: "string" },
    "trust-network": { type: "boolean", default: false },
  },
});
// proto-loader would send an unknown enum name as the default, without a word.
if (!["optimal", "parity", "greedy", "random"].includes(args.opponent)) {
  throw new Error("--opponent must be optimal, parity, greedy or random");
}
const files = [args["tls-ca"], args["tls-key"], args["tls-cert"]];
const usesTls = files.some(Boolean) || args.server.startsWith("https://");
const credentials = usesTls
  ? grpc.credentials.createSsl(...files.map((path) => (path ? readFileSync(path) : null)))
  : grpc.credentials.createInsecure();
const address = args.server.replace(/^https?:\/\//, "");
const { gzip, identity } = grpc.compressionAlgorithms;
const client = new GameService(address, credentials, {
  "grpc.default_compression_algorithm": args.gzip ? gzip : identity,
});
const metadata = new grpc.Metadata();
const token = process.env.COINROW_TOKEN;
const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/.test(address);
if (token && !usesTls && !isLocal && !args["trust-network"]) {
  throw new Error("the token would go in the clear; use TLS, or --trust-network");
}
if (token) metadata.set("authorization", `Bearer ${token.trim()}`);

let total = 0n;
for (let index = 0n; index < BigInt(args.matches); index++) {
  const [seed, seat] = [BigInt(args.seed) + index / 2n, index % 2n ? "second" : "first"];
  /** @type {Start} */
  const start = {
    deal: { length: Number(args.length), max: String(BigInt(args.max)) },
    seed: String(seed),
    clientSeat: `PLAYER_${seat.toUpperCase()}`,
    strategy: `STRATEGY_${args.opponent.toUpperCase()}`,
    moves: [],
  };
  const deadline = () => Date.now() + 1000 * Number(args.deadline);
  const result = await play(() => client.PlayMatch(metadata, { deadline: deadline() }), start);
  const lost = BigInt(result[seat].pointsLost);
  const moves = start.moves.map((side) => (side === "SIDE_LEFT" ? "L" : "R")).join("");
  console.log(`seed ${seed} as ${seat}: lost ${lost} points, ${moves}`);
  total += lost;
}
console.log(`lost ${total} points in ${args.matches} matches`);
client.close();
