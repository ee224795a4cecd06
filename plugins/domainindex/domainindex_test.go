package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

type object = map[string]any

func summarize(p *sdktest.Projection, budget int) (result indexResult) {
	p.Query("index", object{"max_tokens": budget}, &result)
	return result
}

func TestCountsFollowTheModel(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		p, m := sdktest.New(t, newPlugin()), plugintest.NewModel()
		for range 400 {
			entity, payload := plugintest.Change(r)
			p.Apply(plugintest.Event(entity, payload))
			m.Fold(entity, payload)

			sizes, links := map[string]int{}, 0
			for _, node := range m.Nodes {
				if domain, ok := node.Properties["domain"].(string); ok {
					sizes[domain]++
				}
			}
			for _, e := range m.InEffect() {
				from, _ := m.Nodes[e.Source].Properties["domain"].(string)
				if to, _ := m.Nodes[e.Target].Properties["domain"].(string); from != "" && to != "" && from != to {
					links++
				}
			}
			got := summarize(p, 1000)
			if got.Nodes != len(m.Nodes) || got.Domains != len(sizes) || got.CrossDomainLinks != links {
				t.Fatalf("seed %d at %d: %+v, want %d nodes, %v and %d links", seed, p.Offset(), got, len(m.Nodes), sizes, links)
			}
			for domain, size := range sizes {
				if line := fmt.Sprintf("\n- %q (%d):", domain, size); !strings.Contains(got.Text, line) {
					t.Fatalf("seed %d at %d: no %q in\n%s", seed, p.Offset(), line, got.Text)
				}
			}
		}
	}
}

func TestTheText(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(
		plugintest.Node("a", object{"domain": "engineering", "name": "rate limiting"}),
		plugintest.Node("b", object{"domain": "engineering", "name": "old", "text": "use a queue"}),
		plugintest.Node("c", object{"domain": "fin\r\n- \"ance\"", "title": "\x1b[2J\u2028cost\u202e " + strings.Repeat("x", 1<<20)}),
		plugintest.Node("d", object{"domain": 7}),
		plugintest.Event(plugintest.Entity("b"), event.NodeUpdated{Properties: object{"name": nil}}),
		plugintest.Edge("a", "cuts]\n", "c"))
	cost := `"[2J cost ` + strings.Repeat("x", 71) + `…"`
	want := `Memory index: 4 nodes, 2 domains, 1 cross-domain link.
- "engineering" (2): "rate limiting", "use a queue"
- no domain (1): "d"
- "fin - 'ance'" (1): ` + cost + `
Cross-domain links:
- "engineering" -> "fin - 'ance'" (1): "rate limiting" -[cuts)]-> ` + cost + "\n"
	if got := summarize(p, 1000); got.Text != want || got.Truncated {
		t.Errorf("truncated %v:\n%s\nwant\n%s", got.Truncated, got.Text, want)
	}
}

func TestTheBudgetHoldsInRealTokens(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	p := sdktest.New(t, newPlugin())
	for i := range 300 {
		name := plugintest.Pick(r, "throttle abusive requests", "src/auth/middleware.ts", "人工智能技术", fmt.Sprintf("%x", r.Uint64()))
		p.Apply(plugintest.Node(fmt.Sprint(i), object{"domain": fmt.Sprint("area ", r.IntN(12)), "name": name}))
		if i%8 == 0 {
			p.Apply(plugintest.Edge(fmt.Sprint(i), "uses", fmt.Sprint(r.IntN(i+1))))
		}
	}
	vocabulary := codec.NewCl100kBase()
	for budget := 1; budget < 6000; budget += 1 + budget/8 {
		got := summarize(p, budget)
		actual, err := vocabulary.Count(got.Text)
		if err != nil {
			t.Fatal(err)
		}
		if actual > got.Tokens || got.Tokens > budget || got.Nodes != 300 || got.Truncated && budget > 200 && actual < budget*2/3 {
			t.Errorf("budget %d: %d real tokens in %+v", budget, actual, got)
		}
		if noted := strings.Contains(got.Text, "Left out: ") || strings.Contains(got.Text, " more\n"); got.Truncated && budget > 50 && !noted {
			t.Errorf("budget %d: the cut is not noted in\n%s", budget, got.Text)
		}
	}
	if err := p.TryQuery("index", `{"max_tokens":-5}`, nil, new(any)); err == nil {
		t.Error("a negative budget was accepted")
	}
}

func TestOnlyAllowedNodesAreShown(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	p.Apply(
		plugintest.Node("a", object{"name": "Ours", "domain": "here"}), plugintest.Node("b", object{"name": "Theirs", "domain": "there"}),
		plugintest.Node("textless", object{}), plugintest.Edge("a", "uses", "b"))
	allow, _ := roaring64.BitmapOf(1).ToBytes()
	for scoped, nodes := range map[bool]int{true: 1, false: 2} {
		var got indexResult
		if err := p.TryQuery("index", object{"scoped": scoped}, allow, &got); err != nil {
			t.Fatal(err)
		}
		if got.Nodes != nodes || got.Domains != 1 || got.CrossDomainLinks != 0 || !strings.Contains(got.Text, "Ours") ||
			strings.Contains(got.Text, "Theirs") || strings.Contains(got.Text, "there") || strings.Contains(got.Text, "textless") {
			t.Errorf("scoped %v: %+v", scoped, got)
		}
	}
}
