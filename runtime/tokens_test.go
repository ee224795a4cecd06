package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func openForAccess(t *testing.T, dir string) *runtime.Store {
	t.Helper()
	store, err := runtime.Open(t.Context(), runtime.Options{Dir: dir, InMemory: dir == "", Lazy: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

// holding makes a token, and returns a context that has it.
func holding(t *testing.T, store *runtime.Store, tenant string, grant runtime.Grant) (context.Context, runtime.NewToken) {
	t.Helper()
	made, err := store.CreateToken(t.Context(), runtime.TokenRequest{Tenant: tenant, Name: "holder", Grant: grant})
	if err != nil {
		t.Fatal(err)
	}
	ctx, done, err := store.Hosted().Authenticate(t.Context(), made.Secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(done)
	return ctx, made
}

var adminRight = []runtime.Right{runtime.RightAdmin}

func TestTokensAndLimitsOutliveARestartAndNoFileHoldsASecret(t *testing.T) {
	dir := t.TempDir()
	store := openForAccess(t, dir)
	_, kept := holding(t, store, "acme", runtime.Grant{Rights: adminRight})
	ctx, revoked := holding(t, store, "acme", runtime.Grant{Rights: adminRight})
	if _, err := store.RevokeToken(ctx, runtime.TokenLookup{Token: "holder"}); !errors.Is(err, runtime.ErrConflict) {
		t.Errorf("a name of two tokens gave %v", err)
	}
	if _, err := store.RevokeToken(ctx, runtime.TokenLookup{Token: revoked.ID}); err != nil || !errors.Is(context.Cause(ctx), runtime.ErrUnauthenticated) {
		t.Errorf("revoking gave %v, and ended its calls with %v", err, context.Cause(ctx))
	}
	limits := runtime.TenantLimits{Tenant: "acme", Limits: runtime.Limits{RequestsPerSecond: 3, PluginMemoryBytes: 32 << 20}}
	if _, err := store.SetLimits(t.Context(), limits); err != nil {
		t.Fatal(err)
	}
	store.Close()
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(kept.Secret)) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}

	store = openForAccess(t, dir)
	for secret, valid := range map[string]bool{kept.Secret: true, revoked.Secret: false, "": false} {
		if _, done, err := store.Hosted().Authenticate(t.Context(), secret); (err == nil) != valid {
			t.Errorf("%.10q: got %v", secret, err)
		} else if valid {
			done()
		}
	}
	if got, err := store.Limits(t.Context(), "acme"); err != nil || got != limits {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnAdminMakesNothingStrongerThanItself(t *testing.T) {
	store, web, until := openForAccess(t, ""), []string{"web"}, time.Now().Add(time.Hour)
	_, stronger := holding(t, store, "acme", runtime.Grant{Rights: adminRight})
	holding(t, store, "globex", runtime.Grant{Rights: adminRight, Projects: web})
	ctx, _ := holding(t, store, "acme", runtime.Grant{Rights: adminRight, Projects: web, Sources: []string{"ci"}, ExpiresAt: until})
	for name, request := range map[string]runtime.TokenRequest{
		"another tenant":  {Tenant: "globex", Grant: runtime.Grant{Projects: web}},
		"all tenants":     {Grant: runtime.Grant{AllTenants: true}},
		"all projects":    {},
		"another project": {Grant: runtime.Grant{Projects: []string{"web", "billing"}}},
		"an origin":       {Grant: runtime.Grant{Projects: web, Origins: []event.Standing{event.StandingUser}}},
		"any source":      {Grant: runtime.Grant{Projects: web, Sources: []string{"*"}}},
		"a longer life":   {Grant: runtime.Grant{Projects: web, ExpiresAt: until.Add(time.Second)}},
	} {
		request.Name, request.Rights = name, adminRight
		if _, err := store.CreateToken(ctx, request); !errors.Is(err, runtime.ErrForbidden) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	made, err := store.CreateToken(ctx, runtime.TokenRequest{Name: "equal", Grant: runtime.Grant{Rights: adminRight, Projects: web, Sources: []string{"ci"}}})
	if err != nil || made.Tenant != "acme" || !made.ExpiresAt.Equal(until) || !strings.HasPrefix(made.CreatedBy, "holder#") {
		t.Errorf("got %+v, %v", made.Token, err)
	}
	if listed, err := store.Tokens(ctx, ""); err != nil || len(listed) != 2 {
		t.Errorf("it lists %+v, %v", listed, err)
	}
	if _, err := store.RevokeToken(ctx, runtime.TokenLookup{Token: stronger.ID}); !errors.Is(err, runtime.ErrNotFound) {
		t.Errorf("revoking a stronger token gave %v", err)
	}
}

func TestATenantsPluginMemoryBindsThatTenantAtOnce(t *testing.T) {
	store := openForAccess(t, "")
	graph := func(tenant string) runtime.Health {
		t.Helper()
		answer, err := store.Query(t.Context(), runtime.QueryRequest{Tenant: tenant, Plugin: "graph", Query: "stats"})
		if err != nil {
			t.Fatal(err)
		}
		return answer.Status
	}
	limit := func(bytes uint64) {
		t.Helper()
		if _, err := store.SetLimits(t.Context(), runtime.TenantLimits{Tenant: "small", Limits: runtime.Limits{PluginMemoryBytes: bytes}}); err != nil {
			t.Fatal(err)
		}
	}
	graph("small")
	limit(16 << 20)
	for range 40 {
		for _, tenant := range []string{"small", "large"} {
			if _, err := store.Remember(t.Context(), runtime.RememberRequest{Tenant: tenant, Text: strings.Repeat("x", 500_000)}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if small, large := graph("small"), graph("large"); small == runtime.OK || large != runtime.OK {
		t.Errorf("the limited tenant is %s, and the other %s", small, large)
	}
	if limit(0); graph("small") != runtime.OK {
		t.Error("lifting the limit did not let the projection go on")
	}
}
