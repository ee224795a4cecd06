package inflight

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/memrt/memrt/runtime/internal/meter"
)

const (
	// While a reply is built, each byte that was read is claimed buildFactor times:
	// the rest is for its JSON, in a buffer that doubles. A handler that asks in
	// process goes on to decode that, and to make a reply of its own from it.
	buildFactor  = 3
	nestedFactor = 16
	// buildBytes is the most that a build claims, and suits a full page.
	buildBytes = 48 << 20
	// A build that found no room waits for retryFactor times what it had come to.
	retryFactor = 8
)

// shortOf ends a build that found no room for so many bytes.
type shortOf int64

func (shortOf) Error() string { return "no room for the reply" }

// Answer builds a reply and holds its JSON, to be sent as the exchange ends.
//
// A reply's size is not known until it is built, and waiting with a built one
// would bound nothing. So a build that is repeatable is given up as soon as it
// outgrows the room, and made again once there is enough. Any other takes what it needs.
func (x *Exchange) Answer(ctx context.Context, repeatable bool, build func(context.Context) (any, error)) error {
	if !repeatable {
		return x.encode(ctx, build, func(int64) bool { return true })
	}
	// A call in process is built in the room of the request that made it, which lasts longer.
	room, factor := &x.reply, int64(buildFactor)
	if outer, ok := ctx.Value(outerKey{}).(*Exchange); ok {
		room, factor = &outer.reply, nestedFactor
	}
	var deadline time.Time
	for {
		err := x.try(ctx, room, factor, build)
		needed, short := errors.AsType[shortOf](err)
		if !short {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(maxRoomWait)
		}
		if err := room.await(ctx, int64(needed), deadline); err != nil {
			x.Header().Set("Connection", "close")
			return err
		}
	}
}

func (x *Exchange) try(ctx context.Context, room *claim, factor int64, build func(context.Context) (any, error)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	metered := meter.With(ctx, func(totalBytes int64) {
		switch bytes := min(factor*totalBytes, buildBytes); {
		case ctx.Err() != nil:
		case bytes == 0:
			room.set(0)
		case !room.grow(bytes):
			cancel(shortOf(min(retryFactor*bytes, buildBytes)))
		}
	})
	return x.encode(metered, build, room.grow)
}

func (x *Exchange) encode(ctx context.Context, build func(context.Context) (any, error), fits func(bytes int64) bool) error {
	reply, err := build(ctx)
	// A build that was cut short may have passed that off as a partial answer.
	if needed, short := errors.AsType[shortOf](context.Cause(ctx)); short {
		return needed
	}
	if err != nil {
		return err
	}
	// An Encoder writes a value all at once.
	encoder := json.NewEncoder(writerFunc(func(data []byte) (int, error) {
		if !fits(int64(len(data))) {
			return 0, shortOf(max(len(data), min(buildFactor*len(data), buildBytes)))
		}
		return len(data), x.hold(data)
	}))
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(reply); err != nil {
		return err
	}
	x.Header().Set("Content-Type", "application/json")
	x.Header().Set("Content-Length", strconv.Itoa(len(x.held)))
	return nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
