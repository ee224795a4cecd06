package access

import (
	"context"
	"errors"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
)

// ErrUnauthenticated means that a call needs a token and has no valid one.
var ErrUnauthenticated = errors.New("unauthenticated")

var (
	errNoToken = fault.New(ErrUnauthenticated,
		"this store needs a token: send it as Authorization: Bearer, or set MEMRT_TOKEN; `memrt token create` makes one")
	errExpired = fault.New(ErrUnauthenticated, "the token has expired: ask an admin for another")
)

// lookAgainTimeout bounds the look for a token that another daemon has just made.
const lookAgainTimeout = 2 * time.Second

type tokenKey struct{}

// NeedsToken reports whether a token has ever been made. It stays true when the
// last one is revoked.
func (s *Service) NeedsToken() bool { return s.state.open.Err() != nil }

// Authenticate returns a context whose calls are made for the holder of a secret.
// It ends, with [ErrUnauthenticated] as its cause, when the token is revoked or
// expires. The empty secret stands for the owner until the first token is made, so
// the server must know its caller to be that user. Call done when the calls are over.
func (s *Service) Authenticate(ctx context.Context, secret string) (_ context.Context, done func(), err error) {
	t := issued{life: s.state.open}
	if secret != "" {
		if t, err = s.findToken(ctx, hashSecret(secret)); err != nil {
			return nil, nil, err
		}
		ctx = context.WithValue(ctx, tokenKey{}, t.Token)
		ctx = WithCaller(ctx, Caller{Name: t.Writer(), Projects: t.Projects, Origins: t.Origins, Sources: t.Sources})
	}
	if err := context.Cause(t.life); err != nil {
		return nil, nil, err
	}
	if !t.Live(time.Now()) {
		return nil, nil, errExpired
	}
	// The token's life is the parent, so a call has ended before its revocation returns.
	life, end := context.WithCancelCause(t.life)
	stopFollowing := context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })
	stopTimer := func() bool { return false }
	if !t.ExpiresAt.IsZero() {
		stopTimer = time.AfterFunc(time.Until(t.ExpiresAt), func() { end(errExpired) }).Stop
	}
	return &tokenContext{life, context.WithoutCancel(ctx)}, func() {
		stopFollowing()
		stopTimer()
		end(nil)
	}, nil
}

// tokenContext ends as one context does, and has the values of another.
type tokenContext struct {
	context.Context
	values context.Context
}

func (c *tokenContext) Value(key any) any {
	if value := c.Context.Value(key); value != nil {
		return value
	}
	return c.values.Value(key)
}

func (s *Service) findToken(ctx context.Context, hash string) (issued, error) {
	t, found := s.state.token(hash)
	if !found {
		ctx, cancel := context.WithTimeout(ctx, lookAgainTimeout)
		defer cancel()
		if s.Refresh(ctx) == nil {
			t, found = s.state.token(hash)
		}
	}
	if !found {
		return t, fault.New(ErrUnauthenticated, "the token is not one of this store's: check MEMRT_TOKEN or the Authorization header")
	}
	return t, nil
}

// TokenOf returns the token of the request that package server is answering under
// a context. With none it describes the store's owner, who has no ID and may do anything.
func TokenOf(ctx context.Context) Token {
	if t, ok := ctx.Value(tokenKey{}).(Token); ok {
		return t
	}
	return Token{Grant: Grant{AllTenants: true, Rights: []Right{RightAdmin}, Origins: owner.Origins, Sources: owner.Sources}}
}

// MayRead reports whether a call may be told what is stored. The right to write does not include that.
func MayRead(ctx context.Context) bool {
	token := TokenOf(ctx)
	return token.Has(RightRead)
}

// WhoAmI says who a call is made for, as [TokenOf] does.
func (s *Service) WhoAmI(ctx context.Context) (Token, error) { return TokenOf(ctx), nil }
