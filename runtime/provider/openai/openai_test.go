package openai

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/provider"
)

const key = "sk-secret-123"

// seen is a request as the API's reference spells it.
type seen struct {
	Model      string   `json:"model"`
	Input      []string `json:"input"`
	Format     string   `json:"encoding_format"`
	Dimensions *int     `json:"dimensions"`
	at         time.Time
}

// serve plays the replies in turn. After them it answers last input first, with
// each input's length as its vector.
func serve(t *testing.T, options Options, replies ...http.HandlerFunc) (*Embedder, func() []seen) {
	var mutex sync.Mutex
	var requests []seen
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		request := seen{at: time.Now()}
		err := json.NewDecoder(r.Body).Decode(&request)
		if err != nil || r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer "+key || request.Model != "m" || request.Format != "float" {
			t.Errorf("bad request to %s: %+v, %v", r.URL, request, err)
		}
		if requests = append(requests, request); len(requests) <= len(replies) {
			replies[len(requests)-1](w, r)
			return
		}
		var items []string
		for i, input := range slices.Backward(request.Input) {
			items = append(items, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":[%d,-5e-1]}`, i, len(input)))
		}
		fmt.Fprintf(w, `{"object":"list","data":[%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(server.Close)
	options.URL, options.Model, options.APIKey = server.URL+"/v1/", "m", key
	e, err := NewEmbedder(options)
	if err != nil {
		t.Fatal(err)
	}
	e.firstBackoff = time.Millisecond
	return e, func() []seen {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(requests)
	}
}

func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
		t.Errorf("got the error %v, want one with %q and without the key", err, want)
	}
}

func TestBatchesByCountAndSizeAndKeepsOrder(t *testing.T) {
	e, requests := serve(t, Options{BatchTexts: 3})
	long := strings.Repeat("x", batchBytes/2+1)
	vectors, err := e.Embed(t.Context(), provider.Document, []string{"", "bb", "ccc", "dddd", long, long + long, "e"})
	if err != nil {
		t.Fatal(err)
	}
	for i, size := range []int{1, 2, 3, 4, len(long), 2 * len(long), 1} {
		if !slices.Equal(vectors[i], []float32{float32(size), -0.5}) {
			t.Errorf("vector %d is %v", i, vectors[i])
		}
	}
	var sizes []int
	for _, request := range requests() {
		if sizes = append(sizes, len(request.Input)); request.Dimensions != nil {
			t.Error("dimensions were sent unasked")
		}
	}
	if !slices.Equal(sizes, []int{3, 2, 1, 1}) {
		t.Errorf("the batches have %v texts", sizes)
	}
}

func TestPrefixesAndDimensionsAreSentAndNameTheModel(t *testing.T) {
	e, requests := serve(t, Options{Dimensions: 2, QuestionPrefix: "query: ", DocumentPrefix: "passage: "})
	for i, want := range []string{provider.Document: "passage: a", provider.Question: "query: a"} {
		if _, err := e.Embed(t.Context(), provider.Purpose(i), []string{"a"}); err != nil {
			t.Fatal(err)
		}
		if got := requests()[i]; got.Input[0] != want || *got.Dimensions != 2 {
			t.Errorf("sent %+v, want %q", got, want)
		}
	}
	if model, _ := e.Model(t.Context()); model.Name != `openai:m dimensions=2 question="query: " document="passage: "` {
		t.Errorf("the model is %+v", model)
	}
}

func TestFailuresThatAreNotRetried(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		`401 Unauthorized: "Wrong key [key]". Check`: reply(401, `{"error":{"message":"Wrong key `+key+`"}}`),
		`404 Not Found: "pull the model first"`:      reply(404, `{"error":"pull the model first"}`),
		`400 Bad Request: "too\x1blong"`:             reply(400, "too\x1blong"),
		`"out of credit"`:                            reply(429, `{"error":{"message":"out of credit","code":"insufficient_quota"}}`),
		"501 Not Implemented":                        reply(501, "start with --embeddings"),
		"307 Temporary Redirect":                     reply(307, "", "Location", "/elsewhere"),
		`"slow down" (try again in`:                  reply(429, "slow down", "Retry-After", "600"),
		`"<html>[key]"`:                              reply(200, "<html>"+key),
		`not a list of embeddings: "odd"`:            reply(200, `{"error":"odd"}`),
		"1 vectors for 2 texts":                      reply(200, `{"data":[{"index":0,"embedding":[1,2]}]}`),
		"index 0 repeated":                           reply(200, `{"data":[{"index":0,"embedding":[1,2]},{"index":0,"embedding":[1,2]}]}`),
		"index 2 repeated or out of range":           reply(200, `{"data":[{"embedding":[1,2]},{"index":2,"embedding":[1,2]}]}`),
		"3 dimensions, but its model declares 2":     reply(200, `{"data":[{"embedding":[1,2]},{"index":1,"embedding":[1,2,3]}]}`),
		"other than a finite number":                 reply(200, `{"data":[{"embedding":[1,2]},{"index":1,"embedding":[1,null]}]}`),
		"over the limit":                             reply(200, strings.Repeat(" ", 3*maxAnswerBytesPerText)),
	} {
		e, requests := serve(t, Options{Dimensions: 2}, answer)
		_, err := e.Embed(t.Context(), provider.Document, []string{"a", "b"})
		if wantError(t, err, want); len(requests()) != 1 {
			t.Errorf("%s: %d requests", want, len(requests()))
		}
	}
}

func TestRetries(t *testing.T) {
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	e, requests := serve(t, Options{}, drop, reply(429, ""), reply(500, ""), reply(503, "loading"))
	if _, err := e.Embed(t.Context(), provider.Document, []string{"a"}); err != nil || len(requests()) != 5 {
		t.Errorf("got %v after %d requests", err, len(requests()))
	}
	e, _ = serve(t, Options{}, slices.Repeat([]http.HandlerFunc{reply(502, "down")}, maxAttempts)...)
	_, err := e.Embed(t.Context(), provider.Document, []string{"a"})
	wantError(t, err, `502 Bad Gateway: "down" (tried 6 times)`)
}

func TestWaitsAsLongAsTheServerAsks(t *testing.T) {
	const one = `{"data":[{"index":0,"embedding":[1,2]}]}`
	for name, first := range map[string]http.HandlerFunc{
		"seconds":        reply(429, "", "Retry-After", "0.2"),
		"too few tokens": reply(429, "", "x-ratelimit-remaining-tokens", "7", "x-ratelimit-reset-tokens", "200ms"),
		"last request":   reply(200, one, "x-ratelimit-remaining-requests", "0", "x-ratelimit-reset-requests", "200ms"),
		"date": func(w http.ResponseWriter, r *http.Request) {
			reply(503, "", "Retry-After", time.Now().Add(1300*time.Millisecond).UTC().Format(http.TimeFormat))(w, r)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, requests := serve(t, Options{BatchTexts: 1}, first)
			if _, err := e.Embed(t.Context(), provider.Document, []string{"a", "b"}); err != nil {
				t.Fatal(err)
			}
			if gap := requests()[1].at.Sub(requests()[0].at); gap < 200*time.Millisecond {
				t.Errorf("the next request came after %v", gap)
			}
		})
	}
}

func TestARateLimitHoldsOtherCallsAndYieldsToTheContext(t *testing.T) {
	e, requests := serve(t, Options{}, reply(429, "", "Retry-After", "60"))
	hurried, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err := e.Embed(hurried, provider.Question, []string{"a"})
	wantError(t, err, "try again in")

	patient, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := e.Embed(patient, provider.Document, []string{"a"}); !errors.Is(err, context.Canceled) || len(requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(requests()))
	}
}

func TestBadOptions(t *testing.T) {
	const base = "http://127.0.0.1/v1"
	for want, options := range map[string]Options{
		"the URL must be":   {Model: "m"},
		"the API's base":    {Model: "m", URL: "localhost:11434/?" + key},
		"user or password":  {Model: "m", URL: "http://me:" + key + "@127.0.0.1"},
		"has no name":       {URL: base},
		"line break":        {Model: "m", URL: base, APIKey: key + "\n"},
		"2048 texts, not 3": {Model: "m", URL: base, BatchTexts: 3000},
	} {
		_, err := NewEmbedder(options)
		wantError(t, err, want)
	}
}

func TestRepliesWithNoIndexAreInOrder(t *testing.T) {
	e, requests := serve(t, Options{}, reply(200, `{"data":[{"embedding":[1,0]},{"embedding":[2,0]},{"embedding":[3,0]}]}`))
	vectors, err := e.Embed(t.Context(), provider.Document, []string{"a", "b", "c"})
	if got := fmt.Sprint(vectors); err != nil || got != "[[1 0] [2 0] [3 0]]" || len(requests()) != 1 {
		t.Errorf("got %s and %v, in %d requests", got, err, len(requests()))
	}
}

func TestTheKeyGoesInTheHeaderThatIsNamed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Api-Key") != key || r.Header.Get("Authorization") != "" || r.URL.RawQuery != "api-version=1" {
			t.Errorf("%s has the headers %v", r.URL, r.Header)
		}
		fmt.Fprint(w, `{"data":[{"embedding":[1]}],"choices":[{}]}`)
	}))
	defer server.Close()
	options := Options{URL: server.URL + "/deployments/m?api-version=1", Model: "m", APIKey: key, APIKeyHeader: "api-key"}
	e, embedderErr := NewEmbedder(options)
	s, summariserErr := NewSummariser(options)
	if err := errors.Join(embedderErr, summariserErr); err != nil {
		t.Fatal(err)
	}
	_, embedderErr = e.Embed(t.Context(), provider.Document, []string{"a"})
	_, summariserErr = s.Summarise(t.Context(), "", "")
	if err := errors.Join(embedderErr, summariserErr); err != nil {
		t.Error(err)
	}
	options.APIKeyHeader = "api-key: " + key
	if _, err := NewEmbedder(options); err == nil || strings.Contains(err.Error(), key) {
		t.Errorf("a header with its value gave %v", err)
	}
}
