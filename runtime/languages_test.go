package runtime_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/provider/local"
)

// The cases are model-written: eight memories, and a question for each that shares few of
// its words, in English and then in eight other languages.
func TestLanguagesByMeaning(t *testing.T) {
	if os.Getenv("MEMRT_TEST_MODEL") == "" {
		t.Skip("set MEMRT_TEST_MODEL=1 to download the models")
	}
	var cases []struct{ Memories, Questions []string }
	if err := json.Unmarshal(must(os.ReadFile("testdata/languages.json"))(t), &cases); err != nil {
		t.Fatal(err)
	}
	s := open(t, func(o *runtime.Options) { o.Embedder = local.NewEmbedder(local.Options{}) })
	remember := func(project string, i int, text string) {
		id := fmt.Sprint(project, ":", i)
		s.Add(event.Event{
			ID: id, Type: "agent.message.recorded", EntityID: id, Metadata: fmt.Appendf(nil, `{"project":%q}`, project),
			Payload: must(json.Marshal(map[string]string{"speaker": "user", "text": text}))(t),
		})
	}
	for language, c := range cases {
		for i, text := range c.Memories {
			remember(fmt.Sprint("only", language), i, text)
		}
	}
	for i := range cases[0].Memories {
		remember("mixed", i, cases[i%2*(i+1)].Memories[i]) // Every other one is English.
	}
	must(s.Sync(t.Context(), runtime.StatusRequest{}))(t)

	right := map[string]int{}
	ask := func(kind, project string, questions []string) {
		for i, question := range questions {
			hits := must(s.Recall(t.Context(), runtime.RecallRequest{Query: question, Project: project, Arms: []string{"vector"}}))(t).Hits
			if len(hits) > 0 && hits[0].ID == fmt.Sprint(project, ":", i) {
				right[kind]++
			}
		}
	}
	for language, c := range cases[1:] {
		own := fmt.Sprint("only", language+1)
		ask("in one language", own, c.Questions)
		ask("of English memories", "only0", c.Questions)
		ask("in English, of others", own, cases[0].Questions)
		ask("of a mixed store", "mixed", c.Questions)
	}
	t.Log(right)
	for kind, count := range right {
		if count < 50 || len(right) != 4 {
			t.Errorf("%d of 64 questions %s found their memory first", count, kind)
		}
	}
}
