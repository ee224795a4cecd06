package projection

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// gateGrace is the least time that a query waits for the batch under way.
const gateGrace = time.Second

// Point says which state of a projection a query is about.
type Point struct {
	Tenant string
	// Offset is the least that the answer must cover, or with Exact, all that it may.
	Offset uint64
	Exact  bool
	// Deadline ends the wait for the projection.
	Deadline time.Time
	// Recurring marks a request that is likely to come again before the next
	// event, so that its result is worth keeping until then.
	Recurring bool
}

// Answer is a query's result and its coverage.
type Answer struct {
	// Result is nil if there is none, and Reason then says why.
	Result []byte
	Coverage
}

// Coverage says how far a projection's answers can be relied on.
type Coverage struct {
	// DeadLetters leaves out those that are Dismissed.
	Offset, Lag, DeadLetters, Dismissed uint64
	Halted                              bool
	// Skipped holds the offsets of the latest dead letters behind Offset.
	Skipped []uint64
	// Reason is empty if nothing is behind, halted or left out.
	Reason string
}

// errMoved means that the live fold is not at the exact offset asked for.
var errMoved = errors.New("the projection has moved on")

// Query sends a bound request to a plugin. The plugin's own error is a
// bind.Refusal. A fault or a delay is no error, but part of the answer.
func (e *Engine) Query(ctx context.Context, plugin *Plugin, at Point, request []byte) (Answer, error) {
	p, err := e.acquire(plugin, at.Tenant)
	if err != nil {
		return Answer{}, err
	}
	defer e.release(p)
	p.demand.askers.Add(1)
	defer p.demand.askers.Add(-1)
	use := func(f *fold, short error) (Answer, error) { return p.answer(ctx, f, short, at, request) }

	if at.Exact && !plugin.knowsPast(request) {
		head, err := e.Log.Head(ctx, at.Tenant)
		if err != nil {
			return Answer{}, err
		}
		if at.Offset < head {
			return p.atPast(ctx, at.Offset, at.Deadline, use)
		}
	}
	answer, err := use(p.await(ctx, at.Offset, at.Deadline))
	if errors.Is(err, errReopen) {
		answer, err = use(p.await(ctx, at.Offset, at.Deadline))
	}
	if errors.Is(err, errMoved) {
		return p.atPast(ctx, at.Offset, at.Deadline, use)
	}
	return answer, err
}

// knowsPast reports whether the plugin's present state can answer a request about the past.
func (p *Plugin) knowsPast(request []byte) bool {
	message, _ := abi.Parse(request) // The binder made it.
	query := p.Manifest.Query(string(message.Section(abi.TagQuery)))
	return p.hasTables() || query != nil && query.AsOf
}

// answer asks a fold, which may be nil. short is why it has not reached the point.
func (p *projection) answer(ctx context.Context, f *fold, short error, at Point, request []byte) (Answer, error) {
	var answer Answer
	var state State
	failure := short
	if f != nil && ctx.Err() == nil {
		answer.Result, state, failure = f.result(ctx, at, request)
	}
	if errors.Is(failure, errReopen) && short != nil {
		failure = short // It says why they have not been.
	}
	_, refused := errors.AsType[bind.Refusal](failure)
	switch {
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case errors.Is(failure, errMoved), errors.Is(failure, ErrRetired), errors.Is(failure, errReopen) && short == nil:
		return answer, failure
	case p.engine.ctx.Err() != nil && (short != nil || failure != nil):
		return answer, log.ErrClosed
	case failure != nil && f != nil && state.Tallies == nil:
		state = f.snapshot()
	}
	var err error
	if answer.Coverage, err = p.coverage(ctx, &state, at.Offset, short); err != nil {
		return answer, err
	}
	switch {
	case refused && answer.Reason != "":
		return answer, fmt.Errorf("%w (%s)", failure, answer.Reason)
	case refused:
		return answer, failure
	case failure != nil && f != nil:
		answer.Reason = strings.TrimSuffix(fmt.Sprintf("%s could not answer: %v; %s", p.plugin.Name(), failure, answer.Reason), "; ")
	}
	return answer, nil
}

// result returns a request's result, and the state that it is of.
func (f *fold) result(ctx context.Context, at Point, request []byte) (result []byte, state State, err error) {
	if at.Recurring && !at.Exact {
		result, state = f.recent(request)
		if result != nil {
			return result, state, nil
		}
	}
	err = f.viewing(ctx, at.Deadline, func(view guest) (err error) {
		state = f.state.glance()
		if at.Exact && state.Offset > at.Offset {
			state, result, err = f.askAsOf(ctx, view, request, at.Offset)
			return err
		}
		if result, err = f.ask(ctx, view, request, state.Offset); err == nil && at.Recurring {
			f.keep(keptResult{state.Offset, request, result})
		}
		return err
	})
	return result, state, err
}

// askAsOf asks about an offset that the fold has passed. It fails with errMoved if that takes a replay.
func (f *fold) askAsOf(ctx context.Context, view guest, request []byte, offset uint64) (State, []byte, error) {
	state, exact := f.state.glance().asOf(offset)
	if f.rows == nil {
		if !exact || !f.plugin.knowsPast(request) {
			return state, nil, errMoved
		}
		request = abi.AppendSection(slices.Clip(request), abi.TagAsOf, binary.LittleEndian.AppendUint64(nil, offset))
	}
	result, err := f.ask(ctx, view, request, offset)
	return state, result, err
}

// coverage compares a state with the offset that it should have reached.
func (p *projection) coverage(ctx context.Context, state *State, target uint64, short error) (s Coverage, err error) {
	standing, latest := p.plugin.Dismissed(p.tenant).standing(state)
	s = Coverage{Offset: state.Offset, Dismissed: state.Passed - standing, Halted: state.Halt != nil}
	s.DeadLetters = state.DeadLetters() - s.Dismissed
	if state.Offset < target {
		if s.Lag, err = p.engine.Log.Count(ctx, p.tenant, state.Offset, target); err != nil {
			return s, err
		}
	}
	for _, letter := range state.Letters {
		s.Skipped = append(s.Skipped, letter.Offset)
	}
	var reasons []string
	switch {
	case s.Halted:
		reasons = append(reasons, fmt.Sprintf("has halted, %s behind, before %s", plural(s.Lag, "event"), state.Halt)+remedy(state.Halt))
	case short != nil && (s.Lag > 0 || state.Tallies == nil):
		reasons = append(reasons, fmt.Sprintf("is %s behind: %v", plural(s.Lag, "event"), short))
	}
	if standing > 0 && latest == nil {
		reasons = append(reasons, "had skipped up to "+plural(standing, "dead letter"))
	} else if standing > 0 {
		reasons = append(reasons, fmt.Sprintf("has skipped %s, the latest being %s", plural(standing, "dead letter"), latest))
	}
	found, err := p.watch().ofTypes(ctx, state)
	if err != nil {
		return s, err
	}
	for _, d := range p.watch().standing(found) {
		if d.Loses {
			reasons = append(reasons, d.Message)
		}
	}
	if unfit := state.unfit(p.plugin.Binder); state.Folded == 0 && unfit != nil {
		reasons = append(reasons, fmt.Sprintf("has folded nothing, and has passed over every event of %s, the first being %s",
			unfit.EventType, state.Tallies[unfit.Index].FirstMisfit))
	}
	if reasons != nil {
		s.Reason = p.plugin.Name() + " " + strings.Join(reasons, "; it ")
	}
	return s, nil
}

func remedy(halt *Letter) string {
	switch halt.Kind {
	case KindOutOfMemory:
		return " (`memrt limits set --plugin-memory SIZE` raises that)"
	case KindOutOfDisk:
		return " (`memrt limits set --table-disk SIZE` raises that)"
	}
	return ""
}

func plural(n uint64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// viewing calls use with a view of the fold, which stands still meanwhile.
func (f *fold) viewing(ctx context.Context, deadline time.Time, use func(guest) error) error {
	if err := f.enter(ctx, deadline); err != nil {
		return err
	}
	defer f.gate.Release(1)
	view, err := f.instance.View(ctx)
	if err != nil {
		return err
	}
	defer view.Release()
	return use(view)
}

// enter takes one place at the gate, with the instance started.
func (f *fold) enter(ctx context.Context, deadline time.Time) error {
	if err := f.acquire(ctx, deadline, 1); err != nil || f.instance != nil {
		return err
	}
	f.gate.Release(1)
	if err := f.acquire(ctx, deadline, maxViews); err != nil {
		return err
	}
	if err := f.start(ctx); err != nil {
		f.gate.Release(maxViews)
		return err
	}
	f.gate.Release(maxViews - 1)
	return nil
}

func (f *fold) acquire(ctx context.Context, deadline time.Time, places int64) error {
	if f.gate.TryAcquire(places) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(deadline), gateGrace))
	defer cancel()
	if f.gate.Acquire(ctx, places) != nil {
		return errors.New("it was busy until the deadline")
	}
	return nil
}

// ask sends a request to a view, which sees any tables as of an offset.
func (f *fold) ask(ctx context.Context, view guest, request []byte, offset uint64) ([]byte, error) {
	reply, err := f.reading(ctx, offset, func(ctx context.Context) ([]byte, error) {
		return view.Call(ctx, abi.ExportQuery, request, f.queryFuel(request))
	})
	if err != nil {
		return nil, err
	}
	result, err := bind.JSONReplyBy(validJSON, reply, abi.TagResult)
	return result, asFault(err)
}

// asEncodingJSON has jsontext accept what encoding/json does, which takes three times as long to tell.
var asEncodingJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func validJSON(text []byte) bool { return jsontext.Value(text).IsValid(asEncodingJSON...) }

func (f *fold) snapshot() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	state := f.state.clone()
	state.fillFields(f.plugin.Binder)
	return state
}
