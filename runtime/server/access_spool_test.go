package server_test

import (
	"testing"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/server"
)

func TestATenantsStatusLeavesOutTheOwnersSpool(t *testing.T) {
	dir := t.TempDir()
	store, err := runtime.Open(t.Context(), runtime.Options{Dir: dir, Lazy: true})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	check(t, spool.In(dir).Report("bad input", "prompt"))
	address := serve(t, store, server.Config{Listen: "127.0.0.1:0"}).Address()
	for _, allTenants := range []bool{true, false} {
		grant := runtime.Grant{AllTenants: allTenants, Rights: []runtime.Right{runtime.RightAdmin}}
		token, err := store.CreateToken(t.Context(), runtime.TokenRequest{Name: "test", Grant: grant})
		check(t, err)
		c, err := client.New("http://"+address, token.Secret)
		check(t, err)
		status, err := c.Status(t.Context(), runtime.StatusRequest{})
		check(t, err)
		if (status.Hooks != nil) != allTenants {
			t.Errorf("with all_tenants %v, the hooks are %+v", allTenants, status.Hooks)
		}
	}
}
