// Package contracts tests a plugin against what writers really emit, in the
// real sandbox. It catches the fault that hand-made fixtures hide: a reader and
// a writer that have drifted apart, so that production answers "nothing" with
// full confidence. docs/reference/contracts.md describes each check.
//
// From go test, it is one call:
//
//	func TestContract(t *testing.T) { contracts.Test(t, ".", contracts.Options{}) }
//
// It imports the runtime's public packages, the binder, and packages drift and rules.
package contracts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	goruntime "runtime"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// Options say what to test a plugin on. The zero value uses memrt's own writers.
type Options struct {
	// Events are files of events, best made by `memrt contract record`. They are
	// folded in turn.
	Events []string
	// Topics are sampled as by [recording.FromTopic], and folded after the files.
	Topics []runtime.SampleRequest
	// Subjects are schemas in a registry, all of whose versions the plugin must fit. With
	// none, each topic that has a registry brings its own, TOPIC-value.
	Subjects []runtime.Subject
	// FromVersion leaves out the earlier versions of every subject.
	FromVersion int
	// Builtin puts the output of memrt's own writers before the Events.
	Builtin bool
	// Examples are asked as well as the plugin's own, which suits a recording
	// whose ids the plugin's author could not know.
	Examples []runtime.Question
	// Golden is a file of expected answers. Update writes it instead, if the
	// other checks pass.
	Golden string
	Update bool
	// CacheDir is as in [runtime.Options].
	CacheDir string
}

// Check runs every check on a .wasm module. A broken contract is a report that
// is not OK. An error means that the plugin could not be tested.
func Check(ctx context.Context, module []byte, options Options) (_ *Report, err error) {
	if options.Update && options.Golden == "" {
		return nil, errors.New("there is no golden file to update: name one")
	}
	in, err := gather(ctx, module, options)
	if err != nil {
		return nil, err
	}
	request := runtime.TrialRequest{Module: module, Events: in.events, CacheDir: options.CacheDir}
	trial, err := runtime.Try(ctx, request)
	if err != nil {
		return nil, in.locate(err)
	}
	defer func() { err = errors.Join(err, trial.Close()) }()
	s, err := newSuite(request, trial, in)
	if err != nil {
		return nil, err
	}
	if err := s.check(ctx, options); err != nil {
		return nil, err
	}
	return s.report.finish(), nil
}

// suite is the checks of one plugin, and what they have learnt so far.
type suite struct {
	request runtime.TrialRequest
	trial   *runtime.Trial
	input   *input
	binder  *bind.Binder
	name    string
	events  []event.Event
	// routed holds the events that go to each declaration, whether or not they fit.
	routed [][]*event.Event

	examples []example
	// base is the run under a store's usual conditions, and dead its dead letters.
	base runtime.Outcome
	dead map[uint64]runtime.DeadLetter

	report *Report
}

func newSuite(request runtime.TrialRequest, trial *runtime.Trial, in *input) (*suite, error) {
	m := trial.Manifest()
	manifest, err := json.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("read the manifest: %w", err)
	}
	s := &suite{request: request, trial: trial, input: in, name: m.Name, events: trial.Events(), routed: make([][]*event.Event, len(m.Reads))}
	if s.binder, err = bind.New(manifest); err != nil {
		return nil, err
	}
	for i := range s.events {
		if read := s.binder.Match(s.events[i].Type); read != nil {
			s.routed[read.Index] = append(s.routed[read.Index], &s.events[i])
		}
	}
	s.report = newReport(m, in.sources)
	return s, nil
}

// check runs the checks in order of cause and effect. Each leaves alone what an
// earlier failure explains.
func (s *suite) check(ctx context.Context, options Options) (err error) {
	if err := s.gatherExamples(options.Examples); err != nil {
		return err
	}
	if s.base, err = s.trial.Run(ctx, runtime.Conditions{Questions: s.questions(), Rows: true}); err != nil {
		return err
	}
	s.dead = map[uint64]runtime.DeadLetter{}
	for _, letter := range s.base.DeadLetters {
		s.dead[letter.Offset] = letter
	}
	s.measure()
	s.checkProvenance()
	if err := s.checkDeclarations(); err != nil {
		return err
	}
	if err := s.checkSubjects(ctx, options); err != nil {
		return err
	}
	if halted := s.checkFolding(); halted {
		s.report.skipAfter(checkFolding, "the plugin halted")
		return nil
	}
	s.checkExamples()
	if err := s.checkReplies(); err != nil {
		return err
	}
	for _, check := range []func(context.Context) error{s.checkRows, s.checkEmptiness, s.checkStability, s.checkPast, s.checkArms} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return s.checkGolden(options.Golden, options.Update)
}

// runAll runs the plugin under each of the conditions, in parallel. Those with
// no questions of their own ask the examples.
func (s *suite) runAll(ctx context.Context, conditions []runtime.Conditions) ([]runtime.Outcome, error) {
	// Each run holds an instance, which may be as large as the plugin's limit.
	const maxParallel = 8
	outcomes := make([]runtime.Outcome, len(conditions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(goruntime.GOMAXPROCS(0), maxParallel))
	for i, c := range conditions {
		if c.Questions == nil {
			c.Questions = s.questions()
		}
		group.Go(func() (err error) {
			outcomes[i], err = s.trial.Run(ctx, c)
			return err
		})
	}
	return outcomes, group.Wait()
}

func (s *suite) measure() {
	c := &s.report.Cost
	c.Folded, c.Fuel, c.StartBytes, c.EndBytes = s.base.Folded, s.base.Fuel, s.base.StartBytes, s.base.EndBytes
	if c.Folded > 0 {
		c.FuelPerEvent = c.Fuel / c.Folded
		c.BytesPerEvent = (c.EndBytes - min(c.StartBytes, c.EndBytes)) / c.Folded
	}
	s.report.Log = s.base.Log
}
