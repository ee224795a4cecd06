package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	requestTimeout = 2 * time.Minute
	// An answer may spend this much on each text: 16,384 values of 32 characters.
	maxAnswerBytesPerText = 512 << 10
	maxMessageRunes       = 400
)

type request struct {
	Model          string   `json:"model"`
	Input          []string `json:"input"`
	EncodingFormat string   `json:"encoding_format"`
	Dimensions     int      `json:"dimensions,omitempty"`
}

type answer struct {
	Data []struct {
		Index     *int    `json:"index"` // Without one, an item is in its text's place.
		Embedding []value `json:"embedding"`
	} `json:"data"`
}

// value refuses null, which is how llama.cpp writes NaN and which would
// otherwise be read as zero.
type value float32

func (v *value) UnmarshalJSON(data []byte) error {
	parsed, err := strconv.ParseFloat(string(data), 32)
	if err != nil {
		return errors.New("a vector holds something other than a finite number")
	}
	*v = value(parsed)
	return nil
}

// transient marks a failure that may pass if the request is sent again.
type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// ask sends one request.
func (e *Embedder) ask(ctx context.Context, inputs []string) ([][]float32, error) {
	response, err := e.post(ctx, inputs)
	if err != nil {
		return nil, unreached(err)
	}
	defer response.Body.Close()
	e.noteLimits(response)
	limit := int64(len(inputs)) * maxAnswerBytesPerText
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, e.refusal(response.StatusCode, body)
	case err != nil:
		return nil, unreached(err)
	case int64(len(body)) > limit:
		return nil, fmt.Errorf("the answer is over the limit of %d bytes", limit)
	}
	return e.vectors(body, len(inputs))
}

func (e *Embedder) post(ctx context.Context, inputs []string) (*http.Response, error) {
	body, err := json.Marshal(request{Model: e.options.Model, Input: inputs, EncodingFormat: "float", Dimensions: e.options.Dimensions})
	if err != nil {
		return nil, err
	}
	return e.send(ctx, e.endpoint.String(), body)
}

func (e *Embedder) send(ctx context.Context, endpoint string, body []byte) (*http.Response, error) {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	switch key, header := e.options.APIKey, e.options.APIKeyHeader; {
	case key == "":
	case header == "":
		post.Header.Set("Authorization", "Bearer "+key)
	default:
		post.Header.Set(header, key)
	}
	return e.client.Do(post)
}

// unreached explains a request that got no whole answer. Only a connection that
// broke is tried again: a server that is down should fail a question at once.
func unreached(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // Without the URL, whose query may hold a secret.
	}
	err = fmt.Errorf("no answer: %w", err)
	for _, broken := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE, net.ErrClosed} {
		if errors.Is(err, broken) {
			return transient{err}
		}
	}
	return err
}

func (e *Embedder) vectors(body []byte, texts int) ([][]float32, error) {
	var parsed answer
	if err := json.Unmarshal(body, &parsed); err != nil {
		return nil, fmt.Errorf("the answer is not a list of embeddings (%w): %s", err, e.quote(string(body)))
	}
	if parsed.Data == nil {
		return nil, fmt.Errorf("the answer is not a list of embeddings: %s", e.quote(message(body)))
	}
	vectors := make([][]float32, len(parsed.Data))
	for index, item := range parsed.Data {
		if item.Index != nil {
			index = *item.Index
		}
		if index < 0 || index >= len(vectors) || vectors[index] != nil {
			return nil, fmt.Errorf("returned %d vectors for %d texts, with the index %d repeated or out of range", len(vectors), texts, index)
		}
		vectors[index] = make([]float32, len(item.Embedding))
		for i, v := range item.Embedding {
			vectors[index][i] = float32(v)
		}
	}
	return vectors, e.space.Check(vectors, texts, e.options.Dimensions)
}

func (e *Embedder) refusal(status int, body []byte) error {
	err := fmt.Errorf("%d %s: %s", status, http.StatusText(status), e.quote(message(body)))
	switch {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w. Check the API key", err)
	case status == http.StatusNotFound || status/100 == 3:
		return fmt.Errorf("%w. Check the model, and the URL, which usually ends in /v1", err)
	case bytes.Contains(body, []byte(`"insufficient_quota"`)): // A 429 that no wait cures.
		return err
	case status == http.StatusTooManyRequests, status/100 == 5 && status != http.StatusNotImplemented:
		return transient{err}
	}
	return err
}

// message finds the server's own words: error.message, error, or the whole body.
func message(body []byte) string {
	var parsed struct{ Error any }
	_ = json.Unmarshal(body, &parsed) // A proxy's page is no JSON, and is shown as it is.
	if object, ok := parsed.Error.(map[string]any); ok {
		parsed.Error = object["message"]
	}
	text, _ := parsed.Error.(string)
	return cmp.Or(text, string(body))
}

// quote makes a server's text short and inert. Some servers repeat the key.
func (e *Embedder) quote(text string) string {
	if e.options.APIKey != "" {
		text = strings.ReplaceAll(text, e.options.APIKey, "[key]")
	}
	return fmt.Sprintf("%.*q", maxMessageRunes, strings.TrimSpace(text))
}
