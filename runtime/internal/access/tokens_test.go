package access_test

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/log/segment"
)

// open returns the service on the log in a directory.
func open(t *testing.T, dir string) *access.Service {
	t.Helper()
	log, err := segment.Open(dir, segment.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	s := access.New(access.Config{Log: log, Logger: slog.New(slog.DiscardHandler), PluginLimitChanged: func(string) {}})
	if err := s.Refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

// holding makes a token, and returns a context that has it.
func holding(t *testing.T, s *access.Service, tenant string, grant access.Grant) (context.Context, access.NewToken) {
	t.Helper()
	made, err := s.CreateToken(t.Context(), access.TokenRequest{Tenant: tenant, Name: "holder", Grant: grant})
	if err != nil {
		t.Fatal(err)
	}
	ctx, done, err := s.Authenticate(t.Context(), made.Secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(done)
	return ctx, made
}

var adminRight = []access.Right{access.RightAdmin}

func TestTokensAndLimitsOutliveARestartAndNoFileHoldsASecret(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	dir := filepath.Join(data, "log")
	s := open(t, dir)
	_, kept := holding(t, s, "acme", access.Grant{Rights: adminRight})
	ctx, revoked := holding(t, s, "acme", access.Grant{Rights: adminRight})
	if _, err := s.RevokeToken(ctx, access.TokenLookup{Token: "holder"}); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("a name of two tokens gave %v", err)
	}
	if _, err := s.RevokeToken(ctx, access.TokenLookup{Token: revoked.ID}); err != nil || !errors.Is(context.Cause(ctx), access.ErrUnauthenticated) {
		t.Errorf("revoking gave %v, and ended its calls with %v", err, context.Cause(ctx))
	}
	limits := access.TenantLimits{Tenant: "acme", Limits: access.Limits{RequestsPerSecond: 3, PluginMemoryBytes: 32 << 20}}
	if _, err := s.SetLimits(t.Context(), limits); err != nil {
		t.Fatal(err)
	}
	s.Log.Close()
	if held := featuretest.FilesWith(t, data, kept.Secret); held != nil {
		t.Errorf("%v hold the secret", held)
	}

	s = open(t, dir)
	for secret, valid := range map[string]bool{kept.Secret: true, revoked.Secret: false, "": false} {
		if _, done, err := s.Authenticate(t.Context(), secret); (err == nil) != valid {
			t.Errorf("%.10q: got %v", secret, err)
		} else if valid {
			done()
		}
	}
	if got, err := s.Limits(t.Context(), "acme"); err != nil || got != limits {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnAdminMakesNothingStrongerThanItself(t *testing.T) {
	t.Parallel()
	s, web, until := open(t, t.TempDir()), []string{"web"}, time.Now().Add(time.Hour)
	_, stronger := holding(t, s, "acme", access.Grant{Rights: adminRight})
	holding(t, s, "globex", access.Grant{Rights: adminRight, Projects: web})
	ctx, _ := holding(t, s, "acme", access.Grant{Rights: adminRight, Projects: web, Sources: []string{"ci"}, ExpiresAt: until})
	for name, request := range map[string]access.TokenRequest{
		"another tenant":  {Tenant: "globex", Grant: access.Grant{Projects: web}},
		"all tenants":     {Grant: access.Grant{AllTenants: true}},
		"all projects":    {},
		"another project": {Grant: access.Grant{Projects: []string{"web", "billing"}}},
		"an origin":       {Grant: access.Grant{Projects: web, Origins: []event.Standing{event.StandingUser}}},
		"any source":      {Grant: access.Grant{Projects: web, Sources: []string{"*"}}},
		"a longer life":   {Grant: access.Grant{Projects: web, ExpiresAt: until.Add(time.Second)}},
	} {
		request.Name, request.Rights = name, adminRight
		if _, err := s.CreateToken(ctx, request); !errors.Is(err, fault.ErrForbidden) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	made, err := s.CreateToken(ctx, access.TokenRequest{Name: "equal", Grant: access.Grant{Rights: adminRight, Projects: web, Sources: []string{"ci"}}})
	if err != nil || made.Tenant != "acme" || !made.ExpiresAt.Equal(until) || !strings.HasPrefix(made.CreatedBy, "holder#") {
		t.Errorf("got %+v, %v", made.Token, err)
	}
	if listed, err := s.Tokens(ctx, ""); err != nil || len(listed) != 2 {
		t.Errorf("it lists %+v, %v", listed, err)
	}
	if _, err := s.RevokeToken(ctx, access.TokenLookup{Token: stronger.ID}); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("revoking a stronger token gave %v", err)
	}
}
