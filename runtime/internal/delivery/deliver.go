package delivery

import (
	"cmp"
	"context"
	"hash/crc32"
	"time"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/captured"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/prompt"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/scope"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

const (
	defaultStartTokens  = 1500
	defaultPromptTokens = 800
	maxDeliveryTokens   = 100_000
	defaultDeliveryWait = 2 * time.Second
)

// DeliverRequest asks for what an agent should be told now.
type DeliverRequest struct {
	Tenant  string `json:"-"`
	Project string `json:"project"`
	Session string `json:"session"`
	// Prompt is empty at the start of a session. It is not stored.
	Prompt string `json:"prompt,omitempty"`
	// PromptID is the id of the prompt's observation, which need not be stored yet.
	PromptID string `json:"prompt_id,omitempty"`
	// MaxTokens bounds the text: by default 1,500 at the start and 800 on a prompt.
	MaxTokens int `json:"max_tokens,omitempty"`
	// TimeZone is as in [RecallRequest].
	TimeZone string `json:"time_zone,omitempty"`
	// Wait bounds the wait for projections and the model. The default is two seconds.
	Wait time.Duration `json:"-"`
}

// Delivery is text for an agent's context. It is empty if there is nothing to tell.
type Delivery struct {
	Text   string `json:"text"`
	Tokens int    `json:"tokens"`
	// Delivered has the ids of the memories in Text, and Cut those that the budget left out.
	Delivered []string      `json:"delivered" nullable:"false"`
	Cut       []string      `json:"cut" nullable:"false"`
	Status    health.Health `json:"status"`
	Reason    string        `json:"reason,omitempty"`
}

// delivery is one call of Deliver on its way.
type delivery struct {
	*Service
	request DeliverRequest
	zone    *time.Location
	session captured.Session
	at      projection.Point
	// now is the time of at.
	now  time.Time
	view *scope.View
	had  sessionContext
	// coverage gathers whatever the answer lacks.
	coverage reads.Answer
	// repeats has the memories that would have been offered, had the session not had them.
	repeats []string
	// chosen has the ids of those that are offered, and passages a digest for each that is offered in part.
	chosen   map[string]bool
	passages map[string]string
	history  replay.Reader
}

// Deliver writes what a session must know at its start, or the memories that
// bear on a prompt, less what the session has had since its last compaction.
// It records what it delivered, and what the budget cut.
func (s *Service) Deliver(ctx context.Context, request DeliverRequest) (Delivery, error) {
	ctx, d, err := s.begin(ctx, request, timeline.AsOf{})
	if err != nil {
		return Delivery{}, err
	}
	turn := &s.turns[crc32.ChecksumIEEE([]byte(request.Session))%uint32(len(s.turns))]
	turn.Lock()
	defer turn.Unlock()
	if d.had, err = s.sessionContext(ctx, d.session); err != nil {
		return Delivery{}, err
	}
	page, err := d.write(ctx)
	if err != nil {
		return Delivery{}, err
	}
	d.record(ctx, page, d.maxTokens())
	return d.result(page), nil
}

// begin returns a delivery to a session that has had nothing, and the context for its reads.
func (s *Service) begin(ctx context.Context, request DeliverRequest, asOf timeline.AsOf) (_ context.Context, d *delivery, err error) {
	if err := request.check(access.CallerOf(ctx)); err != nil {
		return ctx, nil, err
	}
	go tokens.Load()
	d = &delivery{Service: s, request: request, coverage: reads.Answer{Status: health.OK}, chosen: map[string]bool{}, passages: map[string]string{}}
	if d.zone, err = timeline.Zone(request.TimeZone); err != nil {
		return ctx, nil, err
	}
	// A backlog in the spool must leave the projections some of the wait.
	wait := cmp.Or(request.Wait, defaultDeliveryWait)
	deadline := time.Now().Add(wait)
	if d.at, err = s.Reads.Point(ctx, request.Tenant, asOf, max(1, wait/2)); err != nil {
		return ctx, nil, err
	}
	d.at.Deadline = deadline
	d.session = captured.Session{Tenant: d.at.Tenant, Project: request.Project, ID: request.Session}
	d.view = access.View(ctx, s.Log, d.at.Tenant)
	d.history = replay.Reader{Log: s.Log, Tenant: d.at.Tenant, Through: reads.Through(d.at)}
	d.now, err = timeline.Of(s.Log, d.at.Tenant).Time(ctx, asOf, d.at.Offset)
	return reads.WithoutSpool(ctx), d, err
}

func (d *delivery) maxTokens() int {
	if d.request.Prompt == "" {
		return cmp.Or(d.request.MaxTokens, defaultStartTokens)
	}
	return cmp.Or(d.request.MaxTokens, defaultPromptTokens)
}

// write chooses the memories, and quotes those that fit.
func (d *delivery) write(ctx context.Context) (prompt.Quotation, error) {
	choose := d.relevant
	if d.request.Prompt == "" {
		choose = d.start
	}
	sections, allow, err := choose(ctx)
	if err != nil {
		return prompt.Quotation{}, err
	}
	return prompt.Evidence(d.notice(&allow), sections, d.maxTokens()), nil
}

func (d *delivery) result(page prompt.Quotation) Delivery {
	return Delivery{
		Text: page.Text, Tokens: tokens.Count(page.Text), Delivered: page.Quoted, Cut: page.Cut,
		Status: d.coverage.Status, Reason: d.coverage.Reason,
	}
}

func (r *DeliverRequest) check(caller access.Caller) error {
	names := capture.Observation{ID: cmp.Or(r.PromptID, "none"), Kind: capture.Prompt, Session: r.Session, Project: r.Project}
	switch err := names.Check(); {
	case err != nil:
		return fault.Invalid("the delivery's %w", err)
	case !caller.Has(r.Project):
		return fault.Forbidden("the project is %.80q, but this caller is bound to %q", r.Project, caller.Projects)
	case r.MaxTokens < 0 || r.MaxTokens > maxDeliveryTokens:
		return fault.Invalid("max_tokens is %d, but it must be from 1 to %d", r.MaxTokens, maxDeliveryTokens)
	}
	return nil
}

func (d *delivery) lacks(answer reads.Answer) { d.coverage = d.coverage.LimitedBy(answer) }

func (d *delivery) lacksBecause(reason string) {
	d.lacks(reads.Answer{Status: health.Partial, Reason: reason})
}

// notice tells the agent why memories that it might expect are missing. It has none
// of the engine's words, which may quote an event.
func (d *delivery) notice(allow *reads.Allowed) string {
	switch {
	case d.coverage.Halted || allow.Halted:
		return "memrt has halted one of its indexes, so memories may be missing, and any that may have changed are left out. " +
			"Tell the user: `memrt status` says why, and `memrt limits` gives an index more memory."
	case allow.Withheld && d.request.Prompt != "":
		return "memrt is still catching up, so memories that may have changed are left out."
	}
	return ""
}
