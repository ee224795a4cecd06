// Package schemaregistry reads a Confluent-compatible schema registry, and decodes
// a topic's records by the schemas in it. It never writes to one.
//
// It may import runtime/kafka, and the codec and source packages.
package schemaregistry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/kafka"
)

const (
	requestTimeout = 5 * time.Second
	maxAnswerBytes = 8 << 20
	maxReferences  = 500
)

// ErrNotFound is the registry's own word that it has no such schema, subject or version.
var ErrNotFound = errors.New("the registry does not have it")

// UnusableError means that the registry has a schema, and that it cannot be compiled.
type UnusableError struct{ Cause error }

func (e *UnusableError) Error() string { return e.Cause.Error() }

// Client reads one registry. It is safe for concurrent use.
type Client struct {
	registry *kafka.Registry
	http     *http.Client
}

// New makes no request.
func New(registry *kafka.Registry) (*Client, error) {
	if err := registry.Check(); err != nil {
		return nil, err
	}
	return &Client{registry, &http.Client{
		Timeout: requestTimeout,
		// Requests are rare, so no connection is kept, and there is nothing to close.
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: registry.TLS, DisableKeepAlives: true},
		// A redirect could take the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// registered is a schema as the registry answers with it.
type registered struct {
	Type       string `json:"schemaType"`
	Schema     string `json:"schema"`
	References []struct {
		Name    string `json:"name"`
		Subject string `json:"subject"`
		Version int    `json:"version"`
	} `json:"references"`
}

// Versions lists a subject's versions, oldest first.
func (c *Client) Versions(ctx context.Context, subject string) (versions []int, _ error) {
	err := c.get(ctx, "subjects/"+url.PathEscape(subject)+"/versions", &versions)
	slices.Sort(versions)
	return versions, err
}

// Version compiles a version of a subject.
func (c *Client) Version(ctx context.Context, subject string, version int) (codec.Codec, error) {
	return c.compile(ctx, versionPath(subject, version))
}

// versionPath asks for a deleted version too, which another schema may still refer to.
func versionPath(subject string, version int) string {
	return fmt.Sprintf("subjects/%s/versions/%d?deleted=true", url.PathEscape(subject), version)
}

// compile fetches the schema at a path, and all that it refers to.
func (c *Client) compile(ctx context.Context, path string) (codec.Codec, error) {
	root, err := c.schema(ctx, path)
	if err != nil {
		return nil, err
	}
	d := codec.Definition{Language: cmp.Or(root.Type, codec.Avro), Text: root.Schema, References: map[string]string{}}
	for wanted := root.References; len(wanted) > 0; wanted = wanted[1:] {
		r := wanted[0]
		if _, fetched := d.References[r.Name]; fetched {
			continue
		}
		if len(d.References) == maxReferences {
			return nil, &UnusableError{fmt.Errorf("it refers to more than %d schemas", maxReferences)}
		}
		referred, err := c.schema(ctx, versionPath(r.Subject, r.Version))
		if errors.Is(err, ErrNotFound) {
			return nil, &UnusableError{fmt.Errorf("it refers to version %d of the subject %q, and %w", r.Version, r.Subject, err)}
		} else if err != nil {
			return nil, err
		}
		d.References[r.Name], wanted = referred.Schema, append(wanted, referred.References...)
	}
	compiled, err := codec.Compile(ctx, d)
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), &UnusableError{err})
	}
	return compiled, nil
}

func (c *Client) schema(ctx context.Context, path string) (r registered, _ error) {
	err := c.get(ctx, path, &r)
	if err == nil && r.Schema == "" {
		err = c.failure("answers with no schema: check its URL")
	}
	return r, err
}

// get quotes nothing of an answer in its errors, since one may repeat the credentials.
func (c *Client) get(ctx context.Context, path string, answer any) error {
	request, err := c.registry.NewRequest(ctx, path)
	if err != nil {
		return c.failure("cannot be asked: %w", err)
	}
	request.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return c.failure("cannot be reached: %w", failed.Err)
	} else if err != nil {
		return c.failure("cannot be reached: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch status := response.StatusCode; {
	case err != nil:
		return c.failure("broke off its answer: %w", err)
	case status == http.StatusNotFound && namesWhatIsMissing(body):
		return ErrNotFound
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return c.failure("answers %d %s: check its credentials, and their right to read", status, http.StatusText(status))
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return c.failure("answers %d %s", status, http.StatusText(status))
	case status != http.StatusOK:
		return c.failure("answers %d %s: check its URL", status, http.StatusText(status))
	case len(body) > maxAnswerBytes:
		return &UnusableError{fmt.Errorf("it is larger than the limit of %d MiB", maxAnswerBytes>>20)}
	case json.Unmarshal(body, answer) != nil:
		return c.failure("does not answer as a registry does: check its URL")
	}
	return nil
}

// namesWhatIsMissing tells the registry's 404, with a code such as 40403, from a proxy's or a wrong path's.
func namesWhatIsMissing(body []byte) bool {
	var problem struct {
		Code int `json:"error_code"`
	}
	return json.Unmarshal(body, &problem) == nil && problem.Code/100 == http.StatusNotFound
}

func (c *Client) failure(format string, args ...any) error {
	return fmt.Errorf("the schema registry at %s %w", c.registry.URL, fmt.Errorf(format, args...))
}
