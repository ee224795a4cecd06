package extract

import (
	"context"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/provider"
)

const (
	callTimeout = 2 * time.Minute
	// A model that is down is tried after a second, and then half as often each time, down to maxPause.
	maxPause = 5 * time.Minute
	// maxProbes in a row take about half an hour. After those, each takes a new write or a sync.
	maxProbes = 15
	// probeText tells a model that is down from a message that it cannot read. It is nobody's, so its failures may be logged.
	probeText = "Hello."
)

// model is the extractor, and what is known of whether it works.
type model struct {
	extractor  provider.Extractor
	background *background.Group
	// probing is held by the worker that waits for the model on behalf of all.
	probing sync.Mutex
	// wanted is signalled by a write, and hurried by a sync.
	wanted, hurried chan struct{}

	mu sync.Mutex
	// outage is why the last probe failed, or nil. failed is closed by the next that does.
	outage error
	failed chan struct{}
}

func newModel(extractor provider.Extractor, group *background.Group) *model {
	return &model{extractor: extractor, background: group, wanted: make(chan struct{}, 1), hurried: make(chan struct{}, 1), failed: make(chan struct{})}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// ask returns what the model finds in a text.
func (m *model) ask(ctx context.Context, text string, knownKeys []string) (findings, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	reply, err := m.extractor.Extract(ctx, instructions, record(text, knownKeys), []byte(replySchema))
	if err != nil {
		return findings{}, err
	}
	return readReply(reply, text)
}

func (m *model) state() (failed chan struct{}, outage error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.failed, m.outage
}

// hurry ends a pause between probes. The channel is closed when one fails.
func (m *model) hurry() <-chan struct{} {
	failed, outage := m.state()
	if outage != nil {
		signal(m.hurried)
	}
	return failed
}

// await returns once the model works, or the store closes. It reports whether the model
// worked all along, so that a failure just before was the message's own.
func (m *model) await(ctx context.Context) (wasUp bool) {
	failed, outage := m.state()
	m.probing.Lock()
	defer m.probing.Unlock()
	for probes := 1; ctx.Err() == nil; probes++ {
		_, err := m.ask(ctx, probeText, nil)
		if ctx.Err() != nil {
			break
		}
		m.note(err)
		if err == nil {
			failsNext, _ := m.state()
			return outage == nil && failsNext == failed
		}
		m.pause(ctx, probes)
	}
	return false
}

func (m *model) note(failure error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if failure != nil && m.outage == nil {
		m.background.Logger.Warn("the extractor is failing, so users' messages wait for their facts", "error", failure)
	}
	m.outage = failure
	if failure != nil {
		close(m.failed)
		m.failed = make(chan struct{})
	}
}

func (m *model) pause(ctx context.Context, probes int) {
	rested := time.After(min(time.Second<<min(probes-1, maxProbes), maxPause))
	var wanted chan struct{}
	for {
		select {
		case <-rested:
			if probes < maxProbes {
				return
			}
			wanted = m.wanted
		case <-wanted:
			return
		case <-m.hurried:
			return
		case <-ctx.Done():
			return
		}
	}
}
