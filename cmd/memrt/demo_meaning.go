package main

import (
	"context"
	"fmt"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// paraphrase shares no word with the events that answer it.
const paraphrase = "money was taken more than once"

// visitWithModel shows what needs a model, or else says how to get one.
func (t *tour) visitWithModel(ctx context.Context) error {
	recalled, err := call(ctx, t.app, owner.Memory.Recall, runtime.RecallRequest{Query: paraphrase, Arms: []string{"vector"}})
	if err != nil {
		return err
	}
	arm := recalled.Arms["vector"]
	if arm.Status != runtime.Unavailable {
		return t.visit(ctx, t.understand, t.brief)
	}
	remedy := "'memrt provider check' fetches it, or says what is wrong"
	if modelsOff(arm.Reason) {
		remedy = "unset MEMRT_EMBEDDER, and 'memrt provider check' fetches it"
	}
	if !t.json {
		t.out.linef("\n%s", dim("Recall by meaning needs a model: "+remedy+"."))
	}
	return nil
}

func (t *tour) understand(ctx context.Context) (stop, error) {
	return t.ask(ctx, "With a model, recall needs no word in common", runtime.RecallRequest{Query: paraphrase, Limit: 2})
}

func (t *tour) brief(ctx context.Context) (stop, error) {
	request := runtime.ContextRequest{Query: paraphrase, Tier: runtime.L2, MaxTokens: 300}
	written, err := call(ctx, t.app, owner.Memory.Context, request)
	command := fmt.Sprintf("context %q --tier %s --max-tokens %d", request.Query, request.Tier, request.MaxTokens)
	return stop{Title: "Context fits the index and the best evidence into a prompt", Command: command, Result: written, show: func(p *printer) {
		p.text("   ", written.Text)
		p.linef("   %s", dim("("+count(written.Tokens, "token")+")"))
	}}, err
}
