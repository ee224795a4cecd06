package projection

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// past is a projection's second fold, which answers as-of queries one at a
// time. It is kept for a while, since the next question is usually about the
// same moment or a later one.
type past struct {
	// turn is held by whoever uses fold.
	turn chan struct{}
	fold *fold

	heldBytes atomic.Uint64
	usedAt    atomic.Int64
}

// keptPast is how long an unused past is kept.
const keptPast = 30 * time.Second

// atPast calls use with a fold at an offset, or as near as it got by the
// deadline, in which case use also gets errBehind.
func (p *projection) atPast(ctx context.Context, offset uint64, deadline time.Time, use func(*fold, error) (Answer, error)) (Answer, error) {
	replaying, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	select {
	case p.past.turn <- struct{}{}:
	case <-replaying.Done():
		return use(nil, errors.New("it is busy with other questions about the past"))
	}
	defer p.past.endTurn()

	err := p.rewind(ctx, offset)
	if err == nil {
		err = p.past.fold.advance(replaying, offset, func() {})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errBehind
	}
	return use(p.past.fold, err)
}

// rewind leaves the past at the nearest point not after an offset.
func (p *projection) rewind(ctx context.Context, offset uint64) (err error) {
	if f := p.past.fold; f != nil {
		at, halted := f.position()
		if halted {
			at = f.state.Halt.Offset
		}
		if at <= offset && at >= p.checkpoints.newest(offset) && !f.isLost() {
			return nil
		}
		p.past.drop()
	}
	p.past.fold, err = p.foldSpec().open(ctx, offset)
	return err
}

func (p *past) endTurn() {
	if p.fold != nil {
		p.heldBytes.Store(p.fold.heldBytes())
	}
	p.usedAt.Store(time.Now().UnixNano())
	<-p.turn
}

// drop frees the fold. The caller has the turn, or is the only one left.
func (p *past) drop() {
	if p.fold != nil {
		p.fold.close()
		p.fold = nil
		p.heldBytes.Store(0)
	}
}

// dropIfStale reports whether there is still a fold.
func (p *past) dropIfStale() (kept bool) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
		if p.fold != nil && time.Since(time.Unix(0, p.usedAt.Load())) > keptPast {
			p.drop()
		}
		return p.fold != nil
	default:
		return true
	}
}
