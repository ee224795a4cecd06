package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const (
	tenantsChild      = "recall-tenants"
	smallTenantEvents = 20
	// The corpus has ten events for each tenant of the benchmark, so its usual size gives 10,000.
	corpusPerTenant = 10
	maxTenants      = 10_000
	tenantRounds    = 20
	tenantsBytes    = 512 << 20
)

type tenantsResult struct {
	// These are the mean seconds of a recall: each tenant's first, its second, and a repeated one.
	First, InTurn, Alone float64
	Peak                 resident
	// Unmeasured says why there is no figure of memory.
	Unmeasured string
}

func tenantName(n int) string { return fmt.Sprint("user-", n) }

func benchTenants(r *run) {
	count := min(len(r.corpus.Events)/corpusPerTenant, maxTenants)
	turns, dir := must(corpus.Generate(count*smallTenantEvents, r.seed)), r.dataDir("tenants")
	options := dir.options()
	options.Lazy, options.SyncInterval = true, time.Second
	var questions []string
	withStore(r.ctx, options, func(s store) {
		s.awaitCompiled()
		for n := range count {
			own := corpus.Corpus{Events: measure.Share(turns.Events, n, count), Texts: measure.Share(turns.Texts, n, count)}
			must(s.Append(s.ctx, tenantName(n), own.Events...))
			questions = append(questions, own.Questions(1, r.seed+uint64(n))[0].Text)
		}
	})
	check(os.WriteFile(questionsFile(dir), must(json.Marshal(questions)), 0o600))

	got := inChild[tenantsResult](r.ctx, tenantsChild, dir)
	require(got.Unmeasured == "", "measure memory: %s", got.Unmeasured)
	work := fmt.Sprintf("%d tenants of %d events", count, smallTenantEvents)
	r.report(measure.Row{
		Work: work + ", recalled in turn", Figure: got.InTurn, Unit: measure.Seconds,
		Peer: "One tenant at a time", PeerFigure: got.Alone, Target: measure.AtMost(3),
		Check: fmt.Sprintf("the hits are the same; a tenant's first recall after a restart, which folds its events, takes %s", measure.Seconds(got.First)),
	}, measure.Row{
		Work: work + ", memory at its peak", Figure: got.Peak.total(), Unit: measure.Bytes, Target: measure.Within(tenantsBytes), Check: got.Peak.String(),
	})
}

// questionsFile holds a question for each tenant, which are too many for a command line.
func questionsFile(dir dataDir) string { return dir.Dir + ".questions" }

// recallTenants goes through the tenants twice. Its figures are means, so that
// the collector and the tenants that had to be folded again count.
func recallTenants(ctx context.Context, request childRequest) any {
	var questions []string
	check(json.Unmarshal(must(os.ReadFile(questionsFile(request.Store))), &questions))
	watch := watchResident(os.Getpid())
	s := open(ctx, request.Store.options())
	defer finally(s.Close)

	var first, inTurn, alone measure.Samples
	hits := make([][]uint64, len(questions))
	for n, question := range questions {
		hits[n] = s.recallIn(tenantName(n), question, &first)
	}
	again := func(n int, seconds *measure.Samples) {
		got := s.recallIn(tenantName(n), questions[n], seconds)
		require(slices.Equal(got, hits[n]), "the hits of %s are %v, and were %v", tenantName(n), got, hits[n])
	}
	for round := range tenantRounds {
		from, to := len(questions)*round/tenantRounds, len(questions)*(round+1)/tenantRounds
		for n := from; n < to; n++ {
			again(n, &inTurn)
		}
		for range to - from {
			again(to-1, &alone)
		}
	}

	result := tenantsResult{First: first.Mean(), InTurn: inTurn.Mean(), Alone: alone.Mean()}
	var unmeasured error
	result.Peak, _, unmeasured = watch()
	if unmeasured != nil {
		result.Unmeasured = unmeasured.Error()
	}
	return result
}

// recallIn times a recall, and returns the offsets of its hits.
func (s store) recallIn(tenant, question string, seconds *measure.Samples) (hits []uint64) {
	var recalled runtime.Recalled
	seconds.Time(func() { recalled = must(s.Recall(s.ctx, runtime.RecallRequest{Tenant: tenant, Query: question})) })
	require(recalled.Arms["bm25"].Status == runtime.OK && recalled.Arms["bm25"].Hits > 0 && recalled.Arms["graph"].Status == runtime.OK,
		"the arms of the recall of %q in %s are %+v", question, tenant, recalled.Arms)
	for _, hit := range recalled.Hits {
		hits = append(hits, hit.Offset)
	}
	return hits
}
