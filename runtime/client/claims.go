package client

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// checkClaimText refuses bytes that JSON would replace, so that the store would never know.
func checkClaimText(a runtime.Attribution, texts ...string) error {
	for _, text := range append(texts, a.Source, a.SourceEventID, a.SourceVersion, a.Project, a.Agent, a.SessionID) {
		if !utf8.ValidString(text) {
			return wire.Fail(runtime.ErrInvalid, "%.80q is not valid UTF-8", text)
		}
	}
	return nil
}

// Observe is [runtime.Store.Observe]. It makes a missing id as Append does.
func (c *Client) Observe(ctx context.Context, request runtime.ObserveRequest) (runtime.Claimed, error) {
	if err := checkClaimText(request.Attribution, request.EntityID, request.Key, request.ID); err != nil {
		return runtime.Claimed{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, c, wire.Observe, request)
}

// Correct is [runtime.Store.Correct]. It makes a missing id as Append does.
func (c *Client) Correct(ctx context.Context, request runtime.CorrectRequest) (runtime.Claimed, error) {
	if err := checkClaimText(request.Attribution, request.Supersedes, request.ID); err != nil {
		return runtime.Claimed{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, c, wire.Correct, request)
}

// Retract is [runtime.Store.Retract]. It makes a missing id as Append does.
func (c *Client) Retract(ctx context.Context, request runtime.RetractRequest) (runtime.Claimed, error) {
	if err := checkClaimText(request.Attribution, request.Supersedes, request.Reason, request.ID); err != nil {
		return runtime.Claimed{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, c, wire.Retract, request)
}

// Authorities is [runtime.Store.Authorities].
func (c *Client) Authorities(ctx context.Context, request runtime.AuthoritiesRequest) (runtime.Authorities, error) {
	return call(ctx, c, wire.Authorities, request)
}

// SetAuthority is [runtime.Store.SetAuthority].
func (c *Client) SetAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	if err := checkClaimText(runtime.Attribution{}, slices.Concat(request.Sources, request.Keys)...); err != nil {
		return runtime.Authority{}, err
	}
	return call(ctx, c, wire.SetAuthority, request)
}

// RemoveAuthority is [runtime.Store.RemoveAuthority].
func (c *Client) RemoveAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	return call(ctx, c, wire.RemoveAuthority, request)
}

func evidenceTexts(evidence []event.Evidence) (texts []string) {
	for _, item := range evidence {
		texts = append(texts, item.EventID, item.Reference, item.Version)
	}
	return texts
}

// Propose is [runtime.Store.Propose]. It makes a missing id as Append does.
func (c *Client) Propose(ctx context.Context, request runtime.ProposeRequest) (runtime.Claimed, error) {
	if err := checkClaimText(request.Attribution, append(evidenceTexts(request.Evidence), request.Text, request.ID)...); err != nil {
		return runtime.Claimed{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, c, wire.Propose, request)
}

// Approve is [runtime.Store.Approve]. It makes a missing id as Append does.
func (c *Client) Approve(ctx context.Context, request runtime.ApproveRequest) (runtime.Record, error) {
	texts := append(evidenceTexts(request.Evidence), request.Name, request.Text, request.Owner, request.Project, request.Reason, request.ID)
	if err := checkClaimText(runtime.Attribution{}, texts...); err != nil {
		return runtime.Record{}, err
	}
	request.ID = cmp.Or(request.ID, event.NewID())
	return call(ctx, c, wire.Approve, request)
}

// Records is [runtime.Store.Records].
func (c *Client) Records(ctx context.Context, request runtime.RecordsRequest) (runtime.Records, error) {
	return call(ctx, c, wire.Records, request)
}
