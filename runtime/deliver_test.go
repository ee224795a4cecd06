package runtime_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
)

// doRoutineWork makes 500 calls, some of which speak of limits or tokens.
func (a agentSession) doRoutineWork() {
	areas := []string{"cart", "invoice", "catalog", "lexer", "mailer", "search", "export", "admin", "images", "billing"}
	var calls []capture.Observation
	for i := range 500 {
		id, area := fmt.Sprint("routine-", i), areas[i/5%len(areas)]
		file := fmt.Sprintf("internal/%s/part%d.go", area, i/50)
		calls = append(calls, []capture.Observation{
			a.Read(id, file, fmt.Sprintf("package %s\n\nfunc List(limit int) []Row { return query(limit, %d) }", area, i)),
			a.Run(id, "go test ./internal/"+area, "ok  \tshop/internal/"+area),
			a.Call(id, "Grep", map[string]any{"pattern": "nextToken"}, map[string]any{"content": file + ":12: token := nextToken()"}),
			a.Run(id, "git status --short", " M "+file),
			a.Call(id, "Edit", map[string]any{"file_path": file, "new_string": "rows = append(rows, row)"}, "ok"),
		}[i%5])
	}
	a.Report(calls...)
}

var unrelatedPrompts = []string{
	"What is a good recipe for sourdough bread?", "Translate the landing page into French", "continue", "yes, go ahead please",
	"Write a test for the date picker", "Why is the logo blurry on retina screens?", "What is the heart rate of a hummingbird?",
}

func checkTheStory(t *testing.T, s *store, queries ...string) {
	a := s.session("shop", "s1")
	a.AddRateLimiting()
	a.doRoutineWork()
	a.Report(a.Observation("end", capture.SessionEnd, "exit"))
	must(s.Sync(t.Context(), runtime.StatusRequest{}))(t)
	recall := func(project, query string) (hits []runtime.Hit, text string) {
		hits = must(s.Recall(t.Context(), runtime.RecallRequest{Query: query, Project: project}))(t).Hits
		for _, hit := range hits {
			if slices.ContainsFunc(hits, func(other runtime.Hit) bool { return other.ID == hit.ID+"#raw" }) {
				t.Errorf("%q finds %s both raw and shaped", query, hit.ID)
			}
			text += fmt.Sprintf("%s %.2f %.700q\n", hit.ID, hit.Score, hit.Text)
		}
		return hits, text
	}
	for i, query := range queries {
		_, text := recall("shop", query)
		featuretest.Mentions(t, text, "rate limiting", "want 429")
		delivered := s.session("shop", fmt.Sprint("later", i)).deliver(query)
		featuretest.Mentions(t, strings.ToLower(delivered.Text), "rate limiting", "want 429")
		if hits, _ := recall("blog", query); len(hits) > 0 || s.session("blog", "other").deliver(query).Text != "" {
			t.Errorf("another project sees %q", query)
		}
	}
	const why = "Why did we limit per token?"
	if hits, text := recall("shop", why); !strings.Contains(hits[0].Text, "because whole offices") {
		t.Errorf("the reason is not first:\n%s", text)
	}
	featuretest.Mentions(t, s.session("shop", "asking").deliver(why).Text, "because whole offices")
	for _, prompt := range unrelatedPrompts {
		if got := s.session("shop", "idle").deliver(prompt); got.Text != "" || got.Status != runtime.OK {
			t.Errorf("%q got %+v", prompt, got)
		}
	}
}

func TestTheRateLimitingStoryByKeywords(t *testing.T) {
	checkTheStory(t, open(t), "rate limiting", "gateway.yaml", "middleware.go")
}

func TestTheRateLimitingStoryByMeaning(t *testing.T) {
	if os.Getenv("MEMRT_TEST_MODEL") == "" {
		t.Skip("set MEMRT_TEST_MODEL=1 to download the model")
	}
	s := open(t, func(o *runtime.Options) { o.Embedder = local.NewEmbedder(local.Options{}) })
	checkTheStory(t, s, "rate limiting", "gateway.yaml", "middleware.go", "throttle abusive requests")
}

// loadingModel never finishes loading.
type loadingModel struct{}

func (loadingModel) Model(context.Context) (provider.Model, error) {
	return provider.Model{Name: "slow"}, nil
}

func (loadingModel) Embed(ctx context.Context, _ provider.Purpose, _ []string) ([][]float32, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// stalledCatalog is a disk on which the catalog cannot start until ready is closed.
type stalledCatalog struct {
	vfs.FS
	ready chan struct{}
}

func (d stalledCatalog) List(dir string) ([]string, error) {
	if strings.Contains(dir, "/projections/catalog.") {
		<-d.ready
	}
	return d.FS.List(dir)
}

func TestDeliveryDoesNotWaitForWhatIsNotReady(t *testing.T) {
	disk := stalledCatalog{vfs.OS(), make(chan struct{})}
	s := open(t, func(o *runtime.Options) { o.Embedder = loadingModel{}; o.SetFiles(disk) })
	s.session("shop", "s1").AddRateLimiting()
	cold, err := s.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: "s2", Wait: time.Nanosecond})
	close(disk.ready)
	if featuretest.Mentions(t, must(cold, err)(t).Text, "Add rate limiting"); cold.Status != runtime.Partial {
		t.Errorf("with no catalog yet: %+v", cold)
	}
	s.Hits(runtime.RecallRequest{Query: "warm", Arms: []string{"bm25"}})
	s.session("shop", "warm").deliver("")
	got := must(s.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: "s3", Prompt: "rate limiting"}))(t)
	if featuretest.Mentions(t, got.Reason, "still loading"); !slices.Contains(got.Delivered, "closing") {
		t.Errorf("while the model loads: %+v", got)
	}
}

func TestAStartWithNoCatalogShowsWhatTheCatalogWould(t *testing.T) {
	disk := stalledCatalog{vfs.OS(), make(chan struct{})}
	s := open(t, func(o *runtime.Options) { o.SetFiles(disk) })
	defer close(disk.ready)
	must(s.SetAuthority(t.Context(), runtime.AuthorityRequest{Domain: "state", Sources: []string{"ci"}}))(t)
	write := func(id, entity, source string, payload event.Payload) {
		e := must(event.New(entity, payload))(t)
		e.ID, e.Metadata = id, fmt.Appendf(nil, `{"project":"shop","source":%q}`, source)
		s.Add(e)
	}
	note := event.NodeEntity("note", "n")
	write("created", note, "me", event.NodeCreated{ID: "n", NodeType: "note", Properties: map[string]any{"text": "use tabs"}})
	write("updated", note, "me", event.NodeUpdated{Properties: map[string]any{"text": "use spaces"}})
	write("ruling", "shop", "ci", event.MemoryObserved{Key: "state", Value: "deployed"})
	write("overruled", "shop", "me", event.MemoryObserved{Key: "state", Value: "failed"})
	write("repeat", "shop", "me", event.MemoryObserved{Key: "owner", Value: "Ada"})
	write("named", "shop", "me", event.MemoryObserved{Key: "owner", Value: "Ada"})
	write("other", "shop", "me", event.MemoryObserved{Key: "owner", Value: "Bo"})
	write("retraction", "shop", "me", event.MemoryRetracted{Key: "owner", Supersedes: "named"})
	cold := must(s.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: "s2", Wait: time.Nanosecond}))(t)
	if !slices.Equal(cold.Delivered, []string{"updated", "other", "ruling"}) || cold.Status != runtime.Partial {
		t.Errorf("got %+v", cold)
	}
}
