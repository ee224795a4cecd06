package memories_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestAUserReachesNothingOfAnother(t *testing.T) {
	onBothLogs(t, func(a app) {
		t, ctx := a.t, a.t.Context()
		other := a
		other.tenant = "other"
		anas := a.add("ana", "s", "kitten")[0]
		a.add("Ana", "s", "kitten bread")
		other.add("ana", "s", "loaf")
		equal(t, [][]string{a.search("ana", "cat"), a.search("ana", "bread"), other.search("ana", "cat")}, "[[kitten] [] []]")
		equal(t, must(a.Recall(ctx, runtime.RecallRequest{Tenant: a.tenant, Query: "kitten"}))(t).Hits, "[]")

		_, errRead := a.Memory(ctx, a.lookup("Ana", anas))
		_, errTrace := a.MemoryHistory(ctx, a.lookup("Ana", anas))
		_, errCorrect := a.CorrectMemory(ctx, runtime.CorrectMemoryRequest{Tenant: a.tenant, UserID: "Ana", ID: anas, Text: "dog"})
		_, errDelete := a.DeleteMemory(ctx, a.deletion("Ana", anas))
		_, errRetract := a.Retract(runtime.WithUser(ctx, "Ana"), runtime.RetractRequest{Tenant: a.tenant, Supersedes: anas})
		for _, err := range []error{errRead, errTrace, errCorrect, errDelete, errRetract} {
			refused(t, err, runtime.ErrNotFound, "")
		}

		// The same id, entity and key, with other values.
		for _, user := range []string{"ana", "Ana"} {
			must(a.Observe(runtime.WithUser(ctx, user), runtime.ObserveRequest{Tenant: a.tenant, ID: "f", EntityID: "me", Key: "name", Value: fmt.Appendf(nil, "%q", user)}))(t)
		}
		m := must(a.Memory(ctx, a.lookup("ana", "f")))(t)
		equal(t, []any{m.Text, m.State}, "[name: ana current]")
		must(a.DeleteMemory(ctx, a.deletion("ana", "f")))(t)
		equal(t, must(a.Memory(ctx, a.lookup("Ana", "f")))(t).Text, "name: Ana")

		// A space's stored name leads nowhere.
		space := must(a.Event(runtime.WithUser(ctx, "ana"), a.tenant, anas))(t).TenantID
		_, errRead = a.Event(ctx, space, anas)
		_, errWrite := a.Append(ctx, "", event.Event{TenantID: space, Type: "x", EntityID: "x"})
		_, errToken := a.CreateToken(ctx, runtime.TokenRequest{Tenant: space, Name: "x", Grant: runtime.Grant{Rights: []runtime.Right{runtime.RightRead}}})
		_, errNested := a.UserMemories(ctx, runtime.UserMemoriesRequest{Tenant: space, UserID: "ana"})
		for _, err := range []error{errRead, errWrite, errToken, errNested} {
			refused(t, err, runtime.ErrInvalid, "stored name of a user's space")
		}
		_, err := a.Append(runtime.WithUser(ctx, "Ana"), "", event.Event{TenantID: space, Type: "x", EntityID: "x"})
		refused(t, err, runtime.ErrInvalid, "tenant_id")
		_, err = a.UserMemories(runtime.WithUser(ctx, "Ana"), runtime.UserMemoriesRequest{UserID: "ana"})
		refused(t, err, runtime.ErrInvalid, "two users")
	})
}

func TestDeletingAUserLeavesNeitherWordsNorID(t *testing.T) {
	onBothLogs(t, func(a app) {
		t, ctx := a.t, a.t.Context()
		for _, user := range []string{"ana@example.com", "bo", "cy@example.com"} {
			a.add(user, "", "kitten-of-"+user[:2])
			equal(t, a.search(user, "cat"), []string{"kitten-of-" + user[:2]})
		}
		a.wantUsers("ana@example.com", "bo", "cy@example.com")
		a.wantUsersWith("Example.", "ana@example.com", "cy@example.com")
		if a.filesWith("ana@example.com") == nil {
			t.Fatal("no file has the id to begin with")
		}
		forgotten := must(a.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: "ana@example.com"}))(t)
		receipt := must(a.Receipts(runtime.WithUser(ctx, "ana@example.com"), a.tenant))(t).Receipts[0]
		equal(t, []any{forgotten.Events, forgotten.Derived, receipt.ID, receipt.Cause}, []any{1, 2, forgotten.Receipt, "user"})
		ids, _ := a.stored("cy@example.com")
		must(a.DeleteMemory(ctx, a.deletion("cy@example.com", ids[0])))(t)

		a.wantUsers("bo")
		a.wantUsersWith("example")
		equal(t, [][]string{a.search("ana@example.com", "cat"), a.search("bo", "cat")}, "[[] [kitten-of-bo]]")
		equal(t, a.filesWith("example.com", "kitten-of-an", "kitten-of-cy"), "[]")
		a.add("ana@example.com", "", "back")
		a.wantUsers("ana@example.com", "bo")
	})
}

func TestAskingAboutNobodyMakesNothing(t *testing.T) {
	a, ctx := open(t, runtime.Options{}), t.Context()
	files := func() (paths []string) {
		must(0, filepath.WalkDir(a.dir, func(path string, _ fs.DirEntry, err error) error {
			paths = append(paths, path)
			return err
		}))(t)
		return paths
	}
	before := files()
	equal(t, a.search("nobody", "cat"), "[]")
	equal(t, must(a.UserMemories(ctx, runtime.UserMemoriesRequest{UserID: "nobody"}))(t), runtime.UserMemories{Status: runtime.OK})
	equal(t, must(a.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{UserID: "nobody"}))(t).Receipt, "")
	a.add("nobody", "s", "")
	_, err := a.Append(runtime.WithUser(ctx, "nobody"), "", event.Event{Type: "x", EntityID: "x", ExpectedVersion: new(uint64(3))})
	refused(t, err, runtime.ErrConflict, "")
	equal(t, files(), before)
	equal(t, must(a.Tenants(ctx))(t).Tenants, "[]")
	for _, plugin := range must(a.Metrics(ctx))(t).Plugins {
		equal(t, plugin.Resident, 0)
	}
}

func TestBackupExportCopyAndErasureCoverATenantsUsers(t *testing.T) {
	a, ctx := open(t, runtime.Options{}), t.Context()
	other := a
	other.tenant = "shop2"
	a.add("ana", "s", "zorblat B")
	a.add("bo", "s", "quuxy")
	other.add("ana", "s", "wibble")
	equal(t, must(a.Tenants(ctx))(t).Tenants, "[shop shop2]")
	status, metrics := must(a.Status(ctx, runtime.StatusRequest{Tenant: a.tenant}))(t), must(a.Metrics(ctx))(t)
	equal(t, []int{status.Tenants, status.Users, metrics.Tenants, metrics.Users}, "[2 2 2 3]")

	var backup bytes.Buffer
	copied := must(runtime.Backup(ctx, a, &backup))(t)
	imported := open(t, runtime.Options{})
	for request, err := range runtime.ImportBatches(runtime.Exported(ctx, a.Export, runtime.ExportRequest{Tenant: a.tenant})) {
		must(imported.Import(ctx, must(request, err)(t)))(t)
	}
	equal(t, must(imported.Tenants(ctx))(t).Tenants, "[shop]")
	imported.add("ana", "s", "zorblat B c")
	imported.wantStored("ana", "zorblat B c")
	imported.wantUsers("ana", "bo")
	own := fmt.Sprint(must(a.Export(runtime.WithUser(ctx, "bo"), runtime.ExportRequest{Tenant: a.tenant}))(t).Spaces)
	equal(t, own, "[]")

	topic := inKafka(t)
	for _, words := range []string{"quuxy", "quuxy MORE"} {
		a.add("bo", "s", words)
		topic.Dir = t.TempDir()
		must(runtime.Copy(ctx, a, topic))(t)
	}
	shared := open(t, topic)
	shared.wantStored("bo", "quuxy MORE")

	must(a.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: "bo"}))(t)
	var receipts []event.Event
	for e, err := range runtime.Exported(ctx, a.Export, runtime.ExportRequest{Tenant: a.tenant, ReceiptsOnly: true}) {
		receipts = append(receipts, must(e, err)(t))
	}
	dir := t.TempDir()
	equal(t, []any{must(runtime.Restore(ctx, dir, &backup, receipts))(t), copied.Tenants}, []any{copied, 2})
	restored := open(t, runtime.Options{Dir: dir})
	restored.wantUsers("ana")
	restored.wantStored("ana", "zorblat B")
	equal(t, restored.filesWith("quuxy"), "[]")

	for _, store := range []app{restored, shared} {
		for i := range 70 {
			store.add(fmt.Sprint("user ", i), "", "zorblat")
		}
		request := runtime.ForgetRequest{Tenant: a.tenant, All: true, DryRun: true}
		planned := must(store.Forget(ctx, request))(t)
		request.DryRun = false
		forgotten := must(store.Forget(ctx, request))(t)
		equal(t, []any{forgotten.Users, forgotten.Users > 70, forgotten.Receipt != ""}, []any{planned.Users, true, true})
		store.wantUsers()
		equal(t, store.filesWith("zorblat", "quuxy", "user 1"), "[]")
		store.tenant = other.tenant
		store.wantStored("ana", "wibble")
	}
}

func TestATenantsPluginsSchemasAndRulesApplyToItsUsers(t *testing.T) {
	a, ctx := open(t, runtime.Options{}), t.Context()
	must(a.Install(ctx, runtime.InstallRequest{Module: plugintest.Build(t, "../../server/testdata/tally", "1.0.0"), Tenants: []string{a.tenant}}))(t)
	ana, sale := runtime.WithUser(ctx, "ana"), event.Event{Type: "sale", EntityID: "s", TenantID: a.tenant, Payload: []byte(`{"cents": 5}`)}
	must(a.Append(ana, "", sale))(t)
	total := runtime.QueryRequest{Tenant: a.tenant, Plugin: "tally", Query: "total"}
	equal(t, string(must(a.Query(ana, total))(t).Result), `{"cents":5,"version":"1.0.0"}`)
	equal(t, string(must(a.Query(ctx, total))(t).Result), `{"cents":0,"version":"1.0.0"}`)
	total.Tenant = "other"
	_, err := a.Query(ana, total)
	refused(t, err, runtime.ErrNotFound, "not installed")
	_, err = a.Append(ana, a.tenant, event.Event{Type: event.TypeMessageRecorded, EntityID: "x"})
	refused(t, err, runtime.ErrInvalid, "schema")

	resident := func() int {
		plugins := must(a.Metrics(ctx))(t).Plugins
		return plugins[slices.IndexFunc(plugins, func(p runtime.PluginMetrics) bool { return p.Plugin == "tally" })].Resident
	}
	before := resident()
	must(a.SetLimits(ctx, runtime.TenantLimits{Tenant: a.tenant, Limits: runtime.Limits{PluginMemoryBytes: 64 << 20}}))(t)
	equal(t, []bool{before > 0, resident() == 0}, "[true true]")

	a.add("bo", "", "zorblat")
	rule := runtime.RetentionRule{Tenant: a.tenant, Type: event.TypeMessageRecorded, MaxAgeSeconds: 1}
	_, err = a.SetRetention(ana, rule)
	refused(t, err, runtime.ErrInvalid, "takes no user")
	must(a.SetRetention(ctx, rule))(t)
	time.Sleep(1100 * time.Millisecond)
	equal(t, must(a.Expire(ctx, runtime.ExpireRequest{Tenant: a.tenant}))(t).Users, 1)
	a.wantUsers("ana")
	rule.Type, rule.Force = "sale", true
	must(a.SetRetention(ctx, rule))(t)
	must(a.Expire(ana, runtime.ExpireRequest{Tenant: a.tenant}))(t)
	total.Tenant = a.tenant
	if answer := must(a.Query(ana, total))(t); answer.CountsFrom.IsZero() {
		t.Errorf("a total does not say that events have expired: %+v", answer)
	}

	_, err = a.AddMemories(ctx, runtime.AddMemoriesRequest{Tenant: strings.Repeat("t", 1000), UserID: "ana", Messages: conversation("a")})
	refused(t, err, runtime.ErrTooLarge, "one with users")
}

func TestACallerBoundToAProjectStaysInIt(t *testing.T) {
	a, ctx := open(t, runtime.Options{}), t.Context()
	for _, project := range []string{"web", "mail"} {
		bound := runtime.WithCaller(ctx, runtime.Caller{Name: project, Projects: []string{project}})
		must(a.AddMemories(bound, runtime.AddMemoriesRequest{Tenant: a.tenant, UserID: "ana", SessionID: "s", Messages: conversation("kitten B " + project)}))(t)
		listed := must(a.UserMemories(bound, runtime.UserMemoriesRequest{Tenant: a.tenant, UserID: "ana"}))(t).Memories
		equal(t, []any{len(listed), listed[0].Standing}, "[3 agent]")
		_, err := a.DeleteMemories(bound, runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: "ana"})
		refused(t, err, runtime.ErrForbidden, "bound")
	}
	must(a.Forget(ctx, runtime.ForgetRequest{Tenant: a.tenant, Project: "web"}))(t)
	a.wantStored("ana", "kitten B mail")
}

func TestSyncEmbedsATenantsUsersAndANewModelIsMetAtTheNextSearch(t *testing.T) {
	model := featuretest.NewModel("first", 8)
	a := open(t, runtime.Options{Embedder: model})
	a.add("ana", "", "kitten")
	a.add("bo", "", "loaf")
	must(a.Sync(t.Context(), runtime.StatusRequest{Tenant: a.tenant}))(t)
	equal(t, model.Documents.Load(), 2)
	must(0, a.Close())(t)

	model = featuretest.NewModel("second", 8)
	a = open(t, runtime.Options{Dir: a.dir, Embedder: model})
	equal(t, a.search("ana", "cat"), "[kitten]")
	equal(t, model.Documents.Load(), 1)
}
