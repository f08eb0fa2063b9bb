import game.v1.Game.Deal;
import game.v1.Game.MakeMove;
import game.v1.Game.PlayMatchRequest;
import game.v1.Game.PlayMatchResponse;
import game.v1.Game.Player;
import game.v1.Game.Side;
import game.v1.Game.StartMatch;
import game.v1.Game.Strategy;
import game.v1.Game.Summary;
import game.v1.GameServiceGrpc;
import game.v1.GameServiceGrpc.GameServiceStub;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusException;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A coinrow bot. Edit choose, build it with build.sh, and run it against a server. */
public final class Bot {
  /** Picks an end of the numbers that remain. This takes the larger one; you can do better. */
  static Side choose(List<Long> row) {
    return row.get(0) >= row.get(row.size() - 1) ? Side.SIDE_LEFT : Side.SIDE_RIGHT;
  }

  // A proxy that loses its server resets the stream, which reads as CANCELLED or INTERNAL.
  static final Set<Code> RESUMABLE =
      Set.of(Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.CANCELLED, Code.INTERNAL);

  /** Hands responses, and then the status, to the main thread, where errors in choose show. */
  record Inbox(LinkedBlockingQueue<Object> queue) implements StreamObserver<PlayMatchResponse> {
    @Override
    public void onNext(PlayMatchResponse response) {
      queue.add(response);
    }

    @Override
    public void onError(Throwable error) {
      queue.add(Status.fromThrowable(error));
    }

    @Override
    public void onCompleted() {
      queue.add(Status.OK);
    }
  }

  /** Plays on one stream to the result, and adds each move to start. */
  static Summary playStream(GameServiceStub stub, StartMatch.Builder start)
      throws InterruptedException, StatusException {
    var inbox = new Inbox(new LinkedBlockingQueue<>());
    var requests = stub.playMatch(inbox);
    requests.onNext(PlayMatchRequest.newBuilder().setStart(start).build());
    List<Long> dealt = List.of();
    int left = Collections.frequency(start.getMovesList(), Side.SIDE_LEFT);
    while (true) {
      Object next = inbox.queue().take();
      if (!(next instanceof PlayMatchResponse response)) {
        throw ((Status) next).asException();
      } else if (response.hasRejection()) {
        throw new IllegalStateException(response.getRejection().getMessage());
      } else if (response.hasStarted()) {
        dealt = response.getStarted().getDealtList();
      }
      for (var move : response.getMovesList()) {
        start.addMoves(move.getSide());
        left += move.getSide() == Side.SIDE_LEFT ? 1 : 0;
      }
      if (response.hasResult()) {
        requests.onCompleted();
        inbox.queue().take();
        return response.getResult();
      }
      var state = response.getState();
      List<Long> row = dealt.subList(left, left + state.getRemaining());
      // The last number leaves nothing to choose.
      Side side = row.size() > 1 ? choose(row) : Side.SIDE_LEFT;
      var move = MakeMove.newBuilder().setSide(side).setPly(state.getPly());
      requests.onNext(PlayMatchRequest.newBuilder().setMove(move).build());
    }
  }

  /** Plays a match, and resumes it from the moves so far if its stream is lost. */
  static Summary play(GameServiceStub stub, long deadlineMillis, StartMatch.Builder start)
      throws InterruptedException, StatusException {
    for (int retries = 0; ; Thread.sleep(500)) {
      int plies = start.getMovesCount();
      try {
        return playStream(stub.withDeadlineAfter(deadlineMillis, TimeUnit.MILLISECONDS), start);
      } catch (StatusException error) {
        retries = start.getMovesCount() > plies ? 1 : retries + 1;
        if (!RESUMABLE.contains(error.getStatus().getCode()) || retries > 60) {
          throw error;
        }
        System.err.printf("resuming at ply %d: %s%n", start.getMovesCount(), error.getMessage());
      }
    }
  }

  static Map<String, String> parseFlags(String[] args) {
    var flags = new HashMap<>(Map.of("--server", "127.0.0.1:50051", "--matches", "10",
        "--seed", "1", "--length", "20", "--max", "100", "--opponent", "optimal",
        "--gzip", "false", "--deadline", "3600", "--trust-network", "false"));
    for (var rest = new ArrayDeque<>(List.of(args)); !rest.isEmpty(); ) {
      String[] flag = rest.pop().split("=", 2);
      boolean isSwitch = Set.of("--gzip", "--trust-network").contains(flag[0]);
      String value = flag.length > 1 ? flag[1] : isSwitch ? "true" : rest.poll();
      if (value == null || flags.replace(flag[0], value) == null) {
        throw new IllegalArgumentException(flag[0] + " lacks a value or is not in " + flags);
      }
    }
    return flags;
  }

  /** Plays each seed from both seats, and prints the points lost. */
  public static void main(String[] args) throws InterruptedException, StatusException {
    var flags = parseFlags(args);
    var headers = new Metadata();
    if (!System.getenv().getOrDefault("COINROW_TOKEN", "").isBlank()) {
      if (!flags.get("--server").matches("(localhost|127(\\.\\d+){3}|\\[::1\\])(:\\d+)?")
          && !Boolean.parseBoolean(flags.get("--trust-network"))) {
        throw new IllegalArgumentException(
            "the token would go in the clear; pass --trust-network to allow that");
      }
      var key = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
      headers.put(key, "Bearer " + System.getenv("COINROW_TOKEN").strip());
    }
    var channel = ManagedChannelBuilder.forTarget(flags.get("--server")).usePlaintext()
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers)).build();
    var stub = GameServiceGrpc.newStub(channel)
        .withCompression(Boolean.parseBoolean(flags.get("--gzip")) ? "gzip" : null);
    long deadlineMillis = (long) (1000 * Double.parseDouble(flags.get("--deadline")));
    String opponent = "STRATEGY_" + flags.get("--opponent").toUpperCase(Locale.ROOT);

    long total = 0;
    for (int index = 0; index < Integer.parseInt(flags.get("--matches")); index++) {
      boolean isFirst = index % 2 == 0;
      var start = StartMatch.newBuilder()
          .setDeal(Deal.newBuilder().setLength(Integer.parseInt(flags.get("--length")))
              .setMax(Long.parseLong(flags.get("--max"))))
          .setSeed(Long.parseUnsignedLong(flags.get("--seed")) + index / 2)
          .setClientSeat(isFirst ? Player.PLAYER_FIRST : Player.PLAYER_SECOND)
          .setStrategy(Strategy.valueOf(opponent));
      Summary result = play(stub, deadlineMillis, start);
      long lost = (isFirst ? result.getFirst() : result.getSecond()).getPointsLost();
      var moves = new StringBuilder();
      start.getMovesList().forEach(side -> moves.append(side == Side.SIDE_LEFT ? 'L' : 'R'));
      System.out.println("seed " + Long.toUnsignedString(start.getSeed()) + " as "
          + (isFirst ? "first" : "second") + ": lost " + lost + " points, " + moves);
      total += lost;
    }
    System.out.println("lost " + total + " points in " + flags.get("--matches") + " matches");
    channel.shutdown();
  }
}
