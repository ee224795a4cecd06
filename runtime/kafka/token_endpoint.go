package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	fetchTimeout = 10 * time.Second
	// fetchPatience is how long a caller that has a valid token waits for a newer one.
	fetchPatience = 500 * time.Millisecond
	// refetchAfter spares an endpoint that fails.
	refetchAfter = time.Second
	// maxReuse bounds how long a token that was withdrawn is still sent.
	maxReuse = 5 * time.Minute
	// assumedLife is that of a token for which the endpoint states none.
	assumedLife = time.Minute
)

// tokenEndpoint gets tokens by a client's credentials. It renews one from half its life on,
// and goes on using it while the endpoint fails, so a short outage there is none for Kafka.
type tokenEndpoint struct {
	config clientcredentials.Config
	host   string

	mu               sync.Mutex
	current          Secret
	renewAt, expires time.Time
	failure          error
	// fetched is closed when the fetch under way ends. It is nil if there is none.
	fetched chan struct{}
}

func newTokenEndpoint(u *url.URL, id, secret string, scopes []string) *tokenEndpoint {
	return &tokenEndpoint{host: u.Host, config: clientcredentials.Config{TokenURL: u.String(), ClientID: id, ClientSecret: secret, Scopes: scopes}}
}

func (e *tokenEndpoint) token(ctx context.Context) (Secret, error) {
	if fetched, hasValid := e.renew(); fetched != nil {
		var impatient <-chan time.Time
		if hasValid {
			impatient = time.After(fetchPatience)
		}
		select {
		case <-fetched:
		case <-impatient:
		case <-ctx.Done():
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case time.Now().Before(e.expires):
		return e.current, nil
	case e.failure != nil:
		return Secret{}, e.failure
	}
	return Secret{}, fmt.Errorf("the token endpoint at %s has given no valid token in time", e.host)
}

// renew begins a fetch if one is due, and returns the fetch under way.
func (e *tokenEndpoint) renew() (fetched <-chan struct{}, hasValid bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := time.Now()
	if e.fetched == nil && !now.Before(e.renewAt) {
		e.fetched = make(chan struct{})
		go e.fetch()
	}
	return e.fetched, now.Before(e.expires)
}

func (e *tokenEndpoint) fetch() {
	// A redirect would take the secret to another server.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), oauth2.HTTPClient, client), fetchTimeout)
	defer cancel()
	token, err := e.config.Token(ctx)
	if err == nil && !tokenForm.MatchString(token.AccessToken) {
		err = errors.New("its access_token is not a bearer token")
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.fetched)
	now := time.Now()
	e.fetched, e.failure = nil, nil
	if err != nil {
		e.failure, e.renewAt = e.explain(err), now.Add(refetchAfter)
		return
	}
	life := assumedLife
	if !token.Expiry.IsZero() {
		life = token.Expiry.Sub(now)
	}
	e.current, e.expires, e.renewAt = NewSecret(token.AccessToken), now.Add(life), now.Add(min(life/2, maxReuse))
}

// explain leaves out the answer's body and the URL's query, either of which may hold a secret.
func (e *tokenEndpoint) explain(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	answer, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return fmt.Errorf("get a token from %s: %w", e.host, err)
	}
	status := answer.Response.StatusCode
	said := strings.TrimSpace(fmt.Sprintf("%d %s %.60s", status, http.StatusText(status), answer.ErrorCode))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return fmt.Errorf("get a token from %s: it answers %s", e.host, said)
	}
	return fmt.Errorf("the token endpoint at %s %w the client with %s: check its URL, and the client's id, secret and scope", e.host, ErrRefused, said)
}
