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
		{"Ich habe eine Katze und zwei Häuser.", "Katzen|Haus|hauser|Wo sind meine Katzen?|ich habe", "Habe ich einen Hund?|kat"},
		{"Tengo la habitación de los perros.", "perro|habitaciones|habitacion", "¿Tengo un gato?"},
		{"J'ai mangé à l'école.", "mangées|écoles|ecole", "J'ai un chien."},
		{"Tôi có một con chó.", "chó|cho", "Tôi có mèo không?"},
		{"Mam dwa koty i mieszkam w Warszawie.", "kot|Warszawa", "Czy mam psa?"},
		{"У меня есть красный дом и servers", "красная|дома|server", "У меня есть собака?"},
		{"اشتريت السيارة من المدينة", "سيارة|مدينة", "من الكلب"},
		{"मेरे पास दो बिल्लियाँ हैं", "बिल्ली", "मेरे पास कुत्ता है"},
		{"我养了一只猫", "我有猫吗？|我", "我有狗吗？"},
		{"私は猫を飼っています", "猫の名前は何ですか", "私は犬が好きですか"},
		{"나는 개를 키워요", "개가 있나요", "나는 고양이를"},
		{"ฉันมีแมวสองตัว", "แมวของฉันชื่ออะไร", "ฉันชอบอะไร"},
		{"fixed in 3f2a9c1de4b5a6978877665544332211aabbccdd.", "3f2a9c1|3F2A9C1DE4B5", "3f2a9c|3f2a9c1ff|f2a9c1d"},
		{"fixed in 3f2a9c1 and 7654321, for 123456789", "3f2a9c1de4b5a6978877665544332211aabbccdd|7654321abc", "3f2a9c2de4b5|1234567|76543210"},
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

// share returns how near each text comes to the ideal.
func share(t *testing.T, query string, texts ...string) []float64 {
	var result sdk.Hits
	holding(t, texts...).Query("search", map[string]any{"query": query}, &result)
	shares := make([]float64, len(texts))
	for _, hit := range result.Hits {
		shares[hit.Offset-1] = hit.Score / result.Ideal
	}
	return shares
}

func TestANameMatchesWholeWhateverIsAroundIt(t *testing.T) {
	for _, c := range [][3]string{
		{"10.17.0.4", "10.17.0.4:5432", "10.4.0.17:5432"},
		{"10.17.0.4", "postgres://app@10.17.0.4/shop", "10.4.0.17"},
		{"1.2.3", "v1.2.3-beta", "3.2.1"},
		{"v1.2.3", "app-1.2.3.tar.gz", "v1.3.2"},
		{"3.11", "python3.11", "11.3"},
		{"eu.api.example.com", "https://cdn.eu.api.example.com:8443/v1", "api.eu.example.com"},
		{"ana.lee@example.com", "mailto:ana.lee@example.com", "lee.ana@example.com"},
		{"auth/lib/index.ts", "/srv/auth/lib/index.ts:42", "lib/auth/index.ts"},
		{"2024-03-05", "backup-2024-03-05.sql", "2024-05-03"},
	} {
		if got := share(t, c[0], "see "+c[1], "see "+c[2], "some other text of about this many words"); got[0] < 0.8 || got[1] > 0.8*got[0] {
			t.Errorf("%q: got %.2f", c, got)
		}
	}
}

func TestATextWithEveryWordComesNearTheIdeal(t *testing.T) {
	texts := []string{
		"The cats of Berlin sleep all day.", "Meine Katze schläft gern in Berlin.", "Mis gatos duermen en la cocina.",
		"Моя кошка спит на кухне.", "我喜欢喝黑咖啡", "猫が好きです", "고양이가 부엌에서 자요", "fixed in 3f2a9c1de4b5a697",
	}
	for query, text := range map[string]int{
		"Where does the cat sleep?": 0, "Berlin": 1, "Wo schläft meine Katze?": 1, "die Katzen": 1, "¿Dónde duermen mis gatos?": 2,
		"Где спит моя кошка?": 3, "我喜欢什么咖啡？": 4, "私は猫が好きですか": 5, "고양이는 어디에서 자요?": 6, "3f2a9c1de": 7,
	} {
		if got := share(t, query, texts...)[text]; got < 0.8 || got > 1.2 {
			t.Errorf("%q: got %.2f", query, got)
		}
	}
}
