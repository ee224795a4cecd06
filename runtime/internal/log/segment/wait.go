package segment

import "context"

// A wait is shared by those who wait for one tenant's next event.
type wait struct {
	woken   chan struct{}
	waiters int
}

// Wait implements [log.Log].
func (l *Log) Wait(ctx context.Context, tenant string, after uint64) error {
	for {
		w, err := l.joinWait(ctx, tenant, after)
		if w == nil {
			return err
		}
		select {
		case <-w.woken:
		case <-ctx.Done():
			l.leaveWait(tenant, w)
			return ctx.Err()
		}
	}
}

// joinWait returns nil if there is nothing to wait for.
func (l *Log) joinWait(ctx context.Context, tenant string, after uint64) (*wait, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.ready(ctx); err != nil {
		return nil, err
	}
	if l.index.head(tenant) > after {
		return nil, nil
	}
	w := l.waits[tenant]
	if w == nil {
		w = &wait{woken: make(chan struct{})}
		l.waits[tenant] = w
	}
	w.waiters++
	return w, nil
}

func (l *Log) leaveWait(tenant string, w *wait) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w.waiters--
	if w.waiters == 0 && l.waits[tenant] == w {
		delete(l.waits, tenant)
	}
}

// wake is called with mu held.
func (l *Log) wake(tenant string) {
	if w := l.waits[tenant]; w != nil {
		close(w.woken)
		delete(l.waits, tenant)
	}
}
