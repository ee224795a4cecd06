package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestFactsFollowTheModelOfClaims(t *testing.T) {
	met := map[string]bool{}
	for seed := range uint64(15) {
		r, p := rand.New(rand.NewPCG(seed, 0)), sdktest.New(t, newPlugin())
		var m plugintest.Claims
		for step := range 100 {
			p.Apply(m.Next(r))
			if step%5 > 0 {
				continue
			}
			// Both queries, as the status of each event and the support of each value.
			got, want := map[string]int{}, map[string]int{}
			read := map[[2]string]bool{}
			for _, s := range m.Said {
				if s.Key == "" {
					continue
				}
				status := m.Status(s)
				want[s.ID+" "+status], met[status] = 1, true
				if slices.Contains([]string{"current", "disputed", "overruled"}, status) {
					want[fmt.Sprint(s.EntityID, s.Key, s.Project, status, s.Value)]++
				}
				if !read[[2]string{s.EntityID, s.Key}] {
					read[[2]string{s.EntityID, s.Key}] = true
					tally(p, s.EntityID, s.Key, got)
				}
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d, at %d:\ngot  %v\nwant %v", seed, p.Offset(), got, want)
			}
		}
	}
	if len(met) != 6 {
		t.Errorf("the histories reached only %v", met)
	}
}

func tally(p *sdktest.Projection, entity, key string, into map[string]int) {
	for _, e := range allEvents(p, entity, key, 100) {
		into[e.EventID+" "+e.Status]++
	}
	ask := func(projects ...string) []currentFact {
		var result currentResult
		p.Query("current", currentArguments{EntityID: entity, Key: &key, Projects: projects}, &result)
		return result.Facts
	}
	// A project's answer also has the support of no project, which is counted once, in its own.
	shared := map[string]int{}
	for _, f := range slices.Concat(ask(""), slices.DeleteFunc(ask(), func(f currentFact) bool { return f.Project == "" })) {
		if f.Status == "current" {
			f.Claims = []standingClaim{f.standingClaim}
		}
		for status, claims := range map[string][]standingClaim{f.Status: f.Claims, "overruled": f.Overruled} {
			for _, c := range claims {
				own := int(c.Support) - shared[string(c.Value)]
				if f.Project == "" {
					shared[string(c.Value)] = own
				}
				if own != 0 {
					into[entity+key+f.Project+status+string(c.Value)] += own
				}
			}
		}
	}
}

func TestAnAgentsRepeatIsNotTheToolsResult(t *testing.T) {
	p, monday := sdktest.New(t, newPlugin()), time.Date(2023, 5, 8, 9, 0, 0, 0, time.UTC)
	report, result := observe("report", "deployed"), observe("result", "deployed")
	report.Metadata = []byte(`{"origin":"tool","source":"deployer"}`)
	p.Apply(report)
	if plan(p)[0].Standing != "agent" || plan(p)[0].VouchedSource != "" {
		t.Errorf("metadata alone gave %s", encode(plan(p)))
	}
	result.Stamp, result.Timestamp = event.Stamp{Standing: event.StandingTool, Source: "deployer"}, monday
	p.Apply(result, observe("repeat", "deployed"))
	if f := plan(p)[0]; *f.EventID != "result" || f.Standing != "tool" || f.VouchedSource != "deployer" || !f.Timestamp.Equal(monday) || f.Support != 3 {
		t.Errorf("the fact is %s", encode(f))
	}
}
