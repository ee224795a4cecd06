package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/sdktest"
)

func message(text string) event.Event {
	return plugintest.Event("conversation:1", event.MessageRecorded{Text: text})
}

func holding(t *testing.T, texts ...string) *sdktest.Projection {
	p := sdktest.New(t, newPlugin())
	for _, text := range texts {
		p.Apply(message(text))
	}
	return p
}

func search(t *testing.T, p *sdktest.Projection, query string, limit int, allow []byte) (offsets []uint64) {
	t.Helper()
	var result sdk.Hits
	if err := p.TryQuery("search", map[string]any{"query": query, "limit": limit}, allow, &result); err != nil {
		t.Fatal(err)
	}
	for _, hit := range result.Hits {
		offsets = append(offsets, hit.Offset)
	}
	return offsets
}

func TestWhatFindsAText(t *testing.T) {
	long := strings.Repeat("z", 5000)
	for _, c := range []struct{ text, finds, misses string }{
		{"She was painting sunrises", "paint|PAINTED|sunrise|a long sentence in which only paints matches", "pain|she sings"},
		{"We bought it and went", "buy|buying|go", "the kettle"},
		{"To be, or not to be", "to be|not", "what|to travel"},
		{"Caroline’s dog doesn't like O'Brien", "caroline|Caroline's|obrien|O’Brien|doesn’t", "s|t"},
		{"Café Zürich, Straße, ŁÓDŹ, ＡＢＣ, ﬁsh, nai\u0308ve", "cafe|ZURICH|strasse|lodz|abc|fish|naïve", "caf|nai"},
		{"ΟΔΌΣ Москва हिन्दी שָׁלוֹם", "οδος|МОСКВА|हिन्दी|שלום", "моск|ह"},
		{"人工智能技术发展迅速", "人工智能|技术|智|速", "工人|猫"},
		{"用Go写的データベース 서울에서 ภาษาไทย", "go|データ|ﾃﾞｰﾀ|서울|ไทย", "テー"},
		{"call rateLimit on HTTPServer", "rateLimit|ratelimit|rate_limit|rate limiting|http|server", "rat"},
		{"MAX_RETRY_COUNT for URLs in oauth2", "maxretrycount|retry|url|oauth|oauth2", "ls|2"},
		{"see src/auth/middleware.ts:42.", "middleware|auth|middleware.ts|src\\auth|42", "middle"},
		{"shipped 🎉 in C++", "🎉|c++", "🎈|?!"},
		{long + "a", long + "a", long + "b"},
	} {
		p := holding(t, "unrelated filler", c.text)
		for query := range strings.SplitSeq(c.finds, "|") {
			if got := search(t, p, query, 10, nil); !slices.Equal(got, []uint64{2}) {
				t.Errorf("%.40q in %.40q: got %v", query, c.text, got)
			}
		}
		for query := range strings.SplitSeq(c.misses, "|") {
			if got := search(t, p, query, 10, nil); len(got) > 0 {
				t.Errorf("%.40q should not find %.40q", query, c.text)
			}
		}
	}
}

func TestTheWholeOutranksItsParts(t *testing.T) {
	for whole, parts := range map[string]string{
		"src/auth/middleware.ts": "src/middleware/auth.ts", "lib/auth/index.ts": "auth/lib/index.ts",
		"rateLimit": "limit rate", "C++": "C", "10.0.1.2": "10.0.2.1", "人工智能": "智能人工",
	} {
		if got := search(t, holding(t, whole, parts), whole, 10, nil); !slices.Equal(got, []uint64{1, 2}) {
			t.Errorf("%q beside %q: got %v", whole, parts, got)
		}
	}
}

func TestAllowComesBeforeTheLimitAndTiesGoToTheNewest(t *testing.T) {
	p := holding(t)
	for i := range uint64(500) {
		e := message("the same words")
		e.Offset = 8 + i<<33
		p.Apply(e)
	}
	if got := search(t, p, "words", 2, nil); !slices.Equal(got, []uint64{8 + 499<<33, 8 + 498<<33}) {
		t.Errorf("unfiltered: got %v", got)
	}
	allow, err := roaring64.BitmapOf(8, 9, 8+3<<33).ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	if got := search(t, p, "words", 2, allow); !slices.Equal(got, []uint64{8 + 3<<33, 8}) {
		t.Errorf("filtered: got %v", got)
	}
}

func TestHugeTextsAndQueries(t *testing.T) {
	var huge strings.Builder
	for i := 0; huge.Len() < 1<<20; i++ {
		fmt.Fprintf(&huge, "w%d ", i)
	}
	p := holding(t, huge.String(), strings.Repeat("a/b.c_dE", 1<<17), "e"+strings.Repeat("\u0301", 1<<19), "needle")
	if got := search(t, p, huge.String(), 1, nil); !slices.Equal(got, []uint64{1}) {
		t.Errorf("the text as its own query: got %v", got)
	}
	if got := search(t, p, strings.Repeat("absent ", 1<<17)+"needle", 5, nil); !slices.Equal(got, []uint64{4}) {
		t.Errorf("one matching word: got %v", got)
	}
}

func TestBadArguments(t *testing.T) {
	p := holding(t, "words")
	for arguments, want := range map[string]string{`{"query":"a","limit":-1}`: "limit is -1", `{"query":" "}`: "query is empty", `{}`: "query"} {
		if err := p.TryQuery("search", arguments, nil, new(sdk.Hits)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arguments, err, want)
		}
	}
}
