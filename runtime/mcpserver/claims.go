package mcpserver

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/memrt/memrt/runtime"
)

var claimTools = sync.OnceValue(func() []tool {
	return []tool{
		define("memrt_remember", adds, remember,
			"Save a note for later sessions: a convention, a cause that you found, the reason for a choice. "+
				"Write it so that it makes sense alone. It is stored as your own report, with credentials and <private> spans removed."),
		define("memrt_observe", adds, observe,
			"Save one attribute of a person or thing as a key and a value, such as a preference. "+
				"A second value for the same key stands beside the first as a dispute: to change a value, use memrt_correct."),
		define("memrt_correct", replaces, correct,
			"Replace a memory that is wrong or out of date. The old one leaves recall and stays in the history."),
		define("memrt_retract", replaces, retract,
			"Withdraw a memory with nothing in its place. It leaves recall and stays in the history. This cannot be undone, except by saving it anew."),
	}
})

type written struct {
	ID       string `json:"id" jsonschema:"The new memory's id."`
	EntityID string `json:"entity_id"`
}

type rememberArguments struct {
	Text   string `json:"text"`
	Domain string `json:"domain,omitempty" jsonschema:"The heading that the index lists it under, such as billing."`
	writeScope
}

func remember(ctx context.Context, c call, a rememberArguments) (written, error) {
	project, err := c.project(a.Project)
	if err != nil {
		return written{}, err
	}
	note, err := c.Remember(ctx, runtime.RememberRequest{Tenant: c.Tenant, Text: a.Text, Domain: a.Domain, Project: project})
	return written{note.ID, note.EntityID}, err
}

type observeArguments struct {
	EntityID   string          `json:"entity_id" jsonschema:"What it is about, such as user:42 or service:checkout."`
	Key        string          `json:"key" jsonschema:"The attribute, such as response_style."`
	Value      json.RawMessage `json:"value"`
	Confidence *float64        `json:"confidence,omitempty" jsonschema:"From 0 to 1."`
	writeScope
}

func observe(ctx context.Context, c call, a observeArguments) (written, error) {
	project, err := c.project(a.Project)
	if err != nil {
		return written{}, err
	}
	claim, err := c.Observe(ctx, runtime.ObserveRequest{
		Tenant: c.Tenant, EntityID: a.EntityID, Key: a.Key, Value: a.Value, Confidence: a.Confidence,
		Attribution: runtime.Attribution{Project: project},
	})
	return written{claim.ID, claim.EntityID}, err
}

type correctArguments struct {
	ID    string          `json:"id" jsonschema:"The memory's id, as in the hits of prime_recall."`
	Value json.RawMessage `json:"value" jsonschema:"A fact's new value, or any other memory's whole new text."`
}

func correct(ctx context.Context, c call, a correctArguments) (written, error) {
	claim, err := c.Correct(ctx, runtime.CorrectRequest{Tenant: c.Tenant, Supersedes: a.ID, Value: a.Value})
	return written{claim.ID, claim.EntityID}, err
}

type retractArguments struct {
	ID     string `json:"id" jsonschema:"The memory's id, as in the hits of prime_recall."`
	Reason string `json:"reason,omitempty" jsonschema:"Kept in the history."`
}

func retract(ctx context.Context, c call, a retractArguments) (written, error) {
	claim, err := c.Retract(ctx, runtime.RetractRequest{Tenant: c.Tenant, Supersedes: a.ID, Reason: a.Reason})
	return written{claim.ID, claim.EntityID}, err
}
