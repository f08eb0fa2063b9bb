// A coinrow bot. Edit choose, build it with build.sh, and run it against `coinrow serve`.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
	"time"

	pb "coinrow/gamev1"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// choose picks the end to take from the numbers that remain. This takes the larger one; you can do better.
func choose(row []int64) pb.Side {
	if row[0] >= row[len(row)-1] {
		return pb.Side_SIDE_LEFT
	}
	return pb.Side_SIDE_RIGHT
}

var (
	server   = flag.String("server", "127.0.0.1:50051", "the server's address")
	matches  = flag.Uint64("matches", 10, "how many matches to play")
	seed     = flag.Uint64("seed", 1, "the first seed")
	length   = flag.Uint("length", 20, "how many numbers to deal")
	largest  = flag.Int64("max", 100, "the greatest number to deal")
	opponent = flag.String("opponent", "optimal", "optimal, parity, greedy or random")
	compress = flag.Bool("gzip", false, "compress requests")
	deadline = flag.Float64("deadline", 3600, "how many seconds a stream may last before it is replaced")
	trusted  = flag.Bool("trust-network", false, "send COINROW_TOKEN in the clear beyond loopback")
)

// A proxy that loses its server resets the stream, which reads as Canceled or Internal.
var resumable = map[codes.Code]bool{
	codes.Unavailable: true, codes.DeadlineExceeded: true, codes.Canceled: true, codes.Internal: true,
}

// playStream plays on one stream to the result, and adds each move to start.Moves.
func playStream(client pb.GameServiceClient, start *pb.StartMatch) (result *pb.Summary, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(*deadline*float64(time.Second)))
	defer cancel()
	if token := strings.TrimSpace(os.Getenv("COINROW_TOKEN")); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	var options []grpc.CallOption
	if *compress {
		options = append(options, grpc.UseCompressor(gzip.Name))
	}
	stream, err := client.PlayMatch(ctx, options...)
	if err != nil {
		return nil, err
	}
	// If a Send fails, the next Recv says why.
	_ = stream.Send(&pb.PlayMatchRequest{Action: &pb.PlayMatchRequest_Start{Start: start}})
	var row []int64
	for applied := 0; ; {
		response, err := stream.Recv()
		if err == io.EOF || result != nil {
			return result, nil
		} else if err != nil {
			return nil, err
		} else if response.Rejection != nil {
			log.Fatal(response.Rejection.Message)
		} else if response.Started != nil {
			row = response.Started.Dealt
		}
		for _, move := range response.Moves {
			start.Moves = append(start.Moves, move.Side)
		}
		for ; applied < len(start.Moves); applied++ {
			if start.Moves[applied] == pb.Side_SIDE_LEFT {
				row = row[1:]
			} else {
				row = row[:len(row)-1]
			}
		}
		if result = response.Result; result == nil {
			// The last number leaves nothing to choose.
			move := &pb.MakeMove{Side: pb.Side_SIDE_LEFT, Ply: response.State.Ply}
			if len(row) > 1 {
				move.Side = choose(row)
			}
			_ = stream.Send(&pb.PlayMatchRequest{Action: &pb.PlayMatchRequest_Move{Move: move}})
		} else {
			// Some proxies hold the status until our side closes.
			_ = stream.CloseSend()
		}
	}
}

// play plays a match, and resumes it from the moves so far if its stream is lost.
func play(client pb.GameServiceClient, start *pb.StartMatch) *pb.Summary {
	for retries := 0; ; time.Sleep(500 * time.Millisecond) {
		plies := len(start.Moves)
		result, err := playStream(client, start)
		if err == nil {
			return result
		}
		if retries++; len(start.Moves) > plies {
			retries = 1
		}
		if !resumable[status.Code(err)] || retries > 60 {
			log.Fatal(err)
		}
		log.Printf("resuming at ply %d: %v", len(start.Moves), err)
	}
}

func main() {
	flag.Parse()
	strategy, isKnown := pb.Strategy_value["STRATEGY_"+strings.ToUpper(*opponent)]
	if !isKnown {
		log.Fatal("--opponent must be optimal, parity, greedy or random")
	}
	isLocal := regexp.MustCompile(`^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$`).MatchString(*server)
	if os.Getenv("COINROW_TOKEN") != "" && !isLocal && !*trusted {
		log.Fatal("the token would go in the clear; pass --trust-network to allow that")
	}
	// Every 1.x release of grpc-go has these two calls. Newer ones prefer NewClient.
	connection, err := grpc.Dial(*server, grpc.WithInsecure())
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	var total int64
	for index := uint64(0); index < *matches; index++ {
		matchSeed, seat := *seed+index/2, index%2
		start := &pb.StartMatch{
			Deal:       &pb.Deal{Length: uint32(*length), Max: largest},
			Seed:       &matchSeed,
			ClientSeat: []pb.Player{pb.Player_PLAYER_FIRST, pb.Player_PLAYER_SECOND}[seat],
			Strategy:   pb.Strategy(strategy),
		}
		result := play(pb.NewGameServiceClient(connection), start)
		lost := []*pb.Accuracy{result.First, result.Second}[seat].GetPointsLost()
		var moves []byte
		for _, side := range start.Moves {
			moves = append(moves, "?LR"[side])
		}
		fmt.Printf("seed %d as %s: lost %d points, %s\n", matchSeed, []string{"first", "second"}[seat], lost, moves)
		total += lost
	}
	fmt.Printf("lost %d points in %d matches\n", total, *matches)
}
