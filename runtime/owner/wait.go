package owner

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/memrt/memrt/runtime"
)

const (
	// probeTimeout bounds one question to an owner, which may be suspended.
	probeTimeout = 2 * time.Second
	// noteAfter is how long a wait may go unexplained.
	noteAfter = time.Second
	// giveUpAfter bounds the wait for an owner that neither answers nor leaves.
	giveUpAfter = time.Minute
	// stopGrace is how long an owner stays for other processes' requests.
	stopGrace = 10 * time.Second
	// holdBack is how long a daemon has to take a lock that was handed over.
	holdBack = 2 * time.Second

	firstPause, longestPause = 2 * time.Millisecond, 50 * time.Millisecond
)

// wait paces the attempts on a directory that another process has.
type wait struct {
	dir            string
	note           func(reason string)
	holder         string
	noteAt, giveUp time.Time
	next           time.Duration
}

func newWait(dir string, note func(reason string)) *wait {
	now := time.Now()
	return &wait{
		dir: dir, note: note, holder: "another process",
		noteAt: now.Add(noteAfter), giveUp: now.Add(giveUpAfter), next: firstPause,
	}
}

// extend puts off giving up, because the owner has promised to leave.
func (w *wait) extend(pid int) {
	w.holder = fmt.Sprintf("process %d", pid)
	w.giveUp = time.Now().Add(giveUpAfter)
}

// pause sleeps until the next attempt, or says why there is to be none.
func (w *wait) pause(ctx context.Context) error {
	now := time.Now()
	if now.After(w.giveUp) {
		return fmt.Errorf("%w: %s has held %s for %s without answering on its socket; resume or stop it, or choose another --data",
			runtime.ErrOwned, w.holder, w.dir, giveUpAfter)
	}
	if w.note != nil && now.After(w.noteAt) {
		w.note(fmt.Sprintf("waiting for %s to finish with %s", w.holder, w.dir))
		w.note = nil
	}
	sleep := w.next/2 + rand.N(w.next)
	w.next = min(2*w.next, longestPause)
	select {
	case <-time.After(sleep):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for %s: %w", w.dir, context.Cause(ctx))
	}
}
