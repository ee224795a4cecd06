package runtime_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider/local"
)

func openWithModel(t *testing.T) *store {
	if os.Getenv("MEMRT_TEST_MODEL") == "" {
		t.Skip("set MEMRT_TEST_MODEL=1 to fetch and run the real model")
	}
	return open(t, func(o *runtime.Options) { o.Embedder, o.Wait = local.NewEmbedder(local.Options{}), 5*time.Minute })
}

func TestModelTellsAChangeFromAnotherSubject(t *testing.T) {
	s := openWithModel(t)
	for i, line := range strings.Split(string(must(os.ReadFile("testdata/changes.txt"))(t)), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		tenant, texts := fmt.Sprint(i), strings.Split(line[2:], " | ")
		for n, id := range []string{"earlier", "later"} {
			e := must(event.New("user", event.MessageRecorded{Speaker: "user", Text: texts[n]}))(t)
			e.ID, e.Timestamp = id, time.Date(2026, time.Month(3+6*n), 10, 12, 0, 0, 0, time.UTC)
			must(s.Append(t.Context(), tenant, e))(t)
		}
		hits := must(s.Recall(t.Context(), runtime.RecallRequest{Tenant: tenant, Query: texts[2], Wait: 5 * time.Minute}))(t).Hits
		first, marked := "", false
		for n, hit := range hits {
			marked = marked || hit.OutdatedBy == "later"
			if n == 0 {
				first = hit.ID
			}
		}
		if (first == "later") != (line[0] == '+') || first == "" || marked != (line[0] != '-') {
			t.Errorf("%s: the first is %q, and marked is %t", line, first, marked)
		}
	}
}

func TestModelMarksNoChangeAmongOrdinaryMemories(t *testing.T) {
	s := openWithModel(t)
	for i, store := range strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/unchanged.txt"))(t))), "\n\n") {
		tenant, answered := fmt.Sprint(i), 0
		for line := range strings.SplitSeq(store, "\n") {
			switch line[0] {
			case '#':
			case '?':
				hits := must(s.Recall(t.Context(), runtime.RecallRequest{Tenant: tenant, Query: line[2:], Wait: 5 * time.Minute}))(t).Hits
				answered += min(len(hits), 1)
				for _, hit := range hits {
					if hit.OutdatedBy != "" {
						t.Errorf("%s: %q is outdated by %q", line, hit.ID, hit.OutdatedBy)
					}
				}
			default:
				e := must(event.New("user", event.MessageRecorded{Speaker: "user", Text: line}))(t)
				e.ID = line
				must(s.Append(t.Context(), tenant, e))(t)
			}
		}
		if answered < 20 {
			t.Errorf("store %d answers only %d questions", i, answered)
		}
	}
}

func TestModelFindsNothingForGibberish(t *testing.T) {
	s := openWithModel(t)
	for _, text := range []string{"Deploys are frozen on Fridays", "The staging database is on port 5432", "I prefer tabs to spaces"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{Text: text}))(t)
	}
	for query, hits := range map[string]int{"zqxjv wibblefrotz": 0, "asdfgh qwrtpl": 0, "xkcdq": 0, "blorf snargle fnord": 0, "when can I not release?": 1} {
		if r := must(s.Recall(t.Context(), runtime.RecallRequest{Query: query, Wait: 5 * time.Minute}))(t); len(r.Hits) != hits {
			t.Errorf("%q finds %+v", query, r.Hits)
		}
	}
}

// A hook stores the prompt before it recalls for it.
func TestModelMarksAChangeBesideTheStoredQuestion(t *testing.T) {
	const question = "Ship this to production"
	s := openWithModel(t)
	for _, text := range []string{"Deploy from the release branch only.", "Drop the release branch: we deploy from main now.", question} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: text[:4], Text: text}))(t)
	}
	hits := must(s.Recall(t.Context(), runtime.RecallRequest{Query: question, Wait: 5 * time.Minute}))(t).Hits
	if !slices.ContainsFunc(hits, func(hit runtime.Hit) bool { return hit.ID == "Depl" && hit.OutdatedBy == "Drop" }) {
		t.Errorf("the old rule is not marked in %+v", hits)
	}
}
