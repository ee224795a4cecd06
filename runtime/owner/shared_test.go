package owner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

const ownerVariable = "MEMRT_TEST_OWNER"

// TestMain doubles as an owner in another process, which lasts as long as its stdin.
func TestMain(m *testing.M) {
	if dir := os.Getenv(ownerVariable); dir != "" {
		must(Connect(context.Background(), Config{Store: options(dir)}))
		fmt.Println("owner")
		must(io.Copy(io.Discard, os.Stdin))
		return
	}
	plugintest.Main(m)
}

func tick(entity string) event.Event { return event.Event{Type: "tick", EntityID: entity} }

func count(t *testing.T, m Memory) int {
	t.Helper()
	return must(m.Events(t.Context(), runtime.EventsRequest{Limit: 10_000})).Count
}

// follow waits for the first event, in the background.
func follow(t *testing.T, m Memory) (wait func()) {
	done := make(chan error, 1)
	go func() {
		page, err := m.Events(t.Context(), runtime.EventsRequest{Wait: time.Minute})
		if err == nil && page.Count == 0 {
			err = errors.New("the follower got no event")
		}
		done <- err
	}()
	return func() { t.Helper(); check(t, <-done) }
}

func TestCommandsThatComeAndGoLoseNothing(t *testing.T) {
	const workers, commands = 6, 15
	config := Config{Store: options(t.TempDir())}
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for range commands {
				m := must(Connect(t.Context(), config))
				result, err := m.Append(t.Context(), "", tick("a"), tick("b"))
				if err := errors.Join(err, m.Close()); err != nil || result.Appended != 2 {
					t.Errorf("got %+v, %v", result, err)
				}
			}
		})
	}
	group.Wait()
	if got := count(t, connect(t, config)); got != workers*commands*2 {
		t.Errorf("the log has %d events", got)
	}
}

func TestAClientTakesOverFromAKilledOwner(t *testing.T) {
	const writers, appends = 4, 50
	dir := t.TempDir()
	owner := exec.CommandContext(t.Context(), must(os.Executable()))
	owner.Env = append(os.Environ(), ownerVariable+"="+dir)
	defer must(owner.StdinPipe()).Close()
	said := bufio.NewReader(must(owner.StdoutPipe()))
	check(t, owner.Start())
	must(said.ReadString('\n'))

	var group sync.WaitGroup
	for writer := range writers {
		m := connect(t, Config{Store: options(dir)})
		group.Go(func() {
			for i := range appends {
				if writer == 0 && i == appends/3 {
					_ = owner.Process.Kill()
				}
				if result, err := m.Append(t.Context(), "", tick("a")); err != nil || result.Appended != 1 {
					t.Errorf("got %+v, %v", result, err)
				}
			}
		})
	}
	group.Wait()
	if owner.Wait() == nil {
		t.Error("the owner was not killed")
	}
	if got := count(t, connect(t, Config{Store: options(dir)})); got != writers*appends {
		t.Errorf("the log has %d events", got)
	}
}

func TestAFollowerOutlivesItsOwner(t *testing.T) {
	config := Config{Store: options(t.TempDir())}
	owner, follower := connect(t, config), connect(t, config)
	followed := follow(t, follower)
	check(t, owner.Close())
	if _, err := owner.Plugins(t.Context()); !errors.Is(err, runtime.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	must(connect(t, config).Append(t.Context(), "", tick("a")))
	followed()
}

func TestOnlyASafeCallIsRepeated(t *testing.T) {
	config := Config{Store: options(t.TempDir())}
	connect(t, config)
	other := must(newShared(config, 0))
	defer other.Close()
	read, named, single := wire.Recall.Route, wire.Remember.Route, wire.Rollback.Route
	for _, c := range []struct {
		route *wire.Route
		first error
		calls int
	}{
		{read, client.ErrInterrupted, 2}, {read, runtime.ErrClosed, 2}, {read, runtime.ErrConflict, 1}, {named, client.ErrInterrupted, 2},
		{single, client.ErrUnreachable, 2}, {single, client.ErrInterrupted, 1}, {single, runtime.ErrClosed, 1},
	} {
		calls := 0
		err := other.Try(t.Context(), c.route, wire.Layout{}, func(context.Context, wire.Services) error {
			calls++
			if calls == 1 {
				return c.first
			}
			return nil
		})
		if calls != c.calls || (err == nil) != (calls == 2) {
			t.Errorf("%s after %v: %d calls, %v", c.route.ID, c.first, calls, err)
		}
	}
}

// losing drops the answer to each call, and makes the call again, as a proxy might.
type losing struct{ http.RoundTripper }

func (l losing) RoundTrip(request *http.Request) (*http.Response, error) {
	again := request.Clone(request.Context())
	again.Body = must(request.GetBody())
	response, err := l.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	return l.RoundTripper.RoundTrip(again)
}

func TestAWriteWithNoIDIsStoredOnceAndIsNoDuplicate(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	first := connect(t, Config{Store: options(dir)})
	m := must(client.New("localhost", "", client.WithTransport(losing{wire.SocketTransport(dir)})))

	appended := must(m.Append(ctx, "", tick("a")))
	claimed := must(m.Observe(ctx, runtime.ObserveRequest{EntityID: "e", Key: "k", Value: []byte("1")}))
	decided := must(m.Decide(ctx, runtime.DecideRequest{Action: "wait"}))
	must(m.Remember(ctx, runtime.RememberRequest{Text: "once"}))
	if appended.Appended != 1 || appended.Duplicates != 0 || claimed.Duplicate || decided.Duplicate || count(t, first) != 4 {
		t.Errorf("got %+v, %+v, %+v and %d events", appended, claimed, decided, count(t, first))
	}
	if named := must(m.Decide(ctx, runtime.DecideRequest{ID: "d", Action: "wait"})); !named.Duplicate {
		t.Errorf("with the caller's own id: %+v", named)
	}
}

func TestConnectWaitsForTheLockAndSaysSo(t *testing.T) {
	dir := t.TempDir()
	store := must(runtime.Open(t.Context(), options(dir)))
	var notes []string
	connect(t, Config{Store: options(dir), Waiting: func(reason string) {
		notes = append(notes, reason)
		check(t, store.Close())
	}})
	if len(notes) != 1 || !strings.Contains(notes[0], dir) {
		t.Errorf("got %q", notes)
	}

	wait := newWait(dir, nil)
	wait.giveUp = time.Now().Add(-time.Second)
	if err := wait.pause(t.Context()); !errors.Is(err, runtime.ErrOwned) {
		t.Errorf("past its bound, the wait gave %v", err)
	}
}

func TestServeTakesOverFromACommandButNotFromADaemon(t *testing.T) {
	dir := t.TempDir()
	command := connect(t, Config{Store: options(dir)})
	followed := follow(t, command)

	ctx, stopDaemon := context.WithCancel(t.Context())
	defer stopDaemon()
	ready, stopped := make(chan string, 1), make(chan error, 1)
	go func() {
		stopped <- Serve(ctx, ServeConfig{Listen: "127.0.0.1:0", Store: options(dir), Ready: func(address string) { ready <- address }})
		close(ready)
	}()
	address := <-ready
	if address == "" {
		t.Fatal(<-stopped)
	}
	must(connect(t, Config{Server: address}).Append(t.Context(), "", tick("a")))
	followed()

	err := Serve(ctx, ServeConfig{Listen: address, Store: options(dir)})
	if !errors.Is(err, runtime.ErrOwned) || !strings.Contains(err.Error(), address) {
		t.Errorf("a second daemon got %v", err)
	}
	stopDaemon()
	check(t, <-stopped)
	if got := count(t, command); got != 1 {
		t.Errorf("after the daemon, the command sees %d events", got)
	}
}
