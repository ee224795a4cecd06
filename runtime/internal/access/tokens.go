package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

const (
	secretPrefix  = "memrt_"
	tokenIDLength = 10
	// maxLiveTokens bounds the tokens of one tenant that are in force.
	maxLiveTokens = 10_000
)

// Token describes a token, and never holds its secret.
type Token struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Tenant is empty if the token is for all tenants, or for metrics.
	Tenant string `json:"tenant,omitempty"`
	Grant
	CreatedAt time.Time `json:"created_at,omitzero"`
	// CreatedBy is the writer that made it. It is empty for the store's owner.
	CreatedBy string    `json:"created_by,omitempty"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

// Writer is what the token's events are stamped with: NAME#ID. Names may
// repeat, so a name alone would let one token pass for another.
func (t *Token) Writer() string {
	if t.ID == "" {
		return ""
	}
	return t.Name + "#" + t.ID
}

// Live reports whether the token is neither revoked nor expired at a time.
func (t *Token) Live(at time.Time) bool {
	return t.RevokedAt.IsZero() && (t.ExpiresAt.IsZero() || t.ExpiresAt.After(at))
}

// TokenRequest makes a token.
type TokenRequest struct {
	// Tenant is the one that it is bound to, and stays empty with AllTenants or [RightMetrics].
	Tenant string `json:"-"`
	// Name says who or what holds it.
	Name string `json:"name"`
	Grant
}

// NewToken is a token with its secret, which is not kept and cannot be shown again.
type NewToken struct {
	Token
	Secret string `json:"secret"`
}

// TokenLookup names a token.
type TokenLookup struct {
	// Tenant, unless empty, is where to look.
	Tenant string
	// Token is its id, or a name that only one live token has.
	Token string
	// Cascade also revokes the tokens that it made, those that they made, and so on.
	Cascade bool
}

// CreateToken makes a token that is no stronger than the caller's own, and
// expires with that unless it says when. From the first token on, the store is
// served over TCP only to callers that have one.
func (s *Service) CreateToken(ctx context.Context, request TokenRequest) (made NewToken, err error) {
	maker, now := TokenOf(ctx), time.Now()
	if err := cmp.Or(checkLabel("the token's name", request.Name), request.check(now)); err != nil {
		return made, err
	}
	t := Token{ID: event.NewID()[:tokenIDLength], Name: request.Name, Grant: request.compacted()}
	if t.ExpiresAt.IsZero() {
		t.ExpiresAt = maker.ExpiresAt
	}
	if !t.AllTenants && !t.isForMetrics() {
		if t.Tenant, err = fault.Tenant(cmp.Or(request.Tenant, maker.Tenant)); err != nil {
			return made, err
		}
	}
	if err := maker.mayMake(&t); err != nil {
		return made, err
	}
	if t.isForMetrics() && request.Tenant != "" {
		return made, fault.Invalid("metrics cover the whole daemon, so their token cannot be kept to the tenant %.80q: name none", request.Tenant)
	}
	if t.AllTenants && request.Tenant != "" {
		return made, fault.Invalid("the token is for all tenants and for the tenant %.80q: give one or the other", request.Tenant)
	}
	if len(s.state.selectTokens(func(other *Token) bool { return other.Tenant == t.Tenant && other.Live(now) })) >= maxLiveTokens {
		return made, fault.TooLarge("the tenant has %d tokens, which is the limit: revoke some", maxLiveTokens)
	}
	secret := secretPrefix + strings.ToLower(rand.Text()+rand.Text())
	hash := hashSecret(secret)
	if err := s.record(ctx, TypeTokenCreated, "token:"+t.ID, record{Token: &t, Hash: hash}); err != nil {
		return made, err
	}
	stored, _ := s.state.token(hash)
	return NewToken{stored.Token, secret}, nil
}

// hashSecret needs no salt or stretching, since a secret is 256 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Tokens lists the tokens that the caller oversees, oldest first, with the
// revoked and the expired. A tenant that is not empty narrows the list.
func (s *Service) Tokens(ctx context.Context, tenant string) ([]Token, error) {
	overseen, err := s.overseen(ctx, tenant)
	list := slices.AppendSeq([]Token{}, maps.Values(overseen))
	slices.SortFunc(list, func(a, b Token) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.ID, b.ID)) })
	return list, err
}

// RevokeToken ends a token, and the calls that are under way with it. Without
// Cascade, the tokens that it has made stay. One may be revoked again by its id.
func (s *Service) RevokeToken(ctx context.Context, lookup TokenLookup) (Token, error) {
	named, err := s.overseen(ctx, lookup.Tenant)
	if err != nil {
		return Token{}, err
	}
	now, byID := time.Now(), slices.ContainsFunc(slices.Collect(maps.Values(named)), func(t Token) bool { return t.ID == lookup.Token })
	maps.DeleteFunc(named, func(_ string, t Token) bool {
		return t.ID != lookup.Token && (byID || t.Name != lookup.Token || !t.Live(now))
	})
	if len(named) > 1 {
		return Token{}, fault.Conflict("%d tokens are named %.80q: give an id from `memrt token list`", len(named), lookup.Token)
	}
	for hash, t := range named {
		if t.RevokedAt.IsZero() || lookup.Cascade {
			err = s.record(ctx, TypeTokenRevoked, "token:"+t.ID, record{Hash: hash, Cascade: lookup.Cascade})
		}
		stored, _ := s.state.token(hash)
		return stored.Token, err
	}
	// The name is left out, since it may be a secret that was given by mistake.
	return Token{}, fault.NotFound("no token has that id, and no live one that name: `memrt token list` shows them")
}

func (s *Service) overseen(ctx context.Context, tenant string) (map[string]Token, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	admin := TokenOf(ctx)
	return s.state.selectTokens(func(t *Token) bool { return admin.oversees(t) && cmp.Or(tenant, t.Tenant) == t.Tenant }), nil
}

// selectTokens returns copies of some tokens, by their hashes.
func (a *state) selectTokens(wanted func(*Token) bool) map[string]Token {
	a.mu.RLock()
	defer a.mu.RUnlock()
	found := map[string]Token{}
	for hash, t := range a.tokens {
		if wanted(&t.Token) {
			found[hash] = t.Token
		}
	}
	return found
}

func (a *state) token(hash string) (t issued, found bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if stored := a.tokens[hash]; stored != nil {
		return *stored, true
	}
	return t, false
}
