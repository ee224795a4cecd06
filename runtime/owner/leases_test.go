package owner

import (
	"bufio"
	"errors"
	"io"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/internal/wire"
)

func TestLeasesServeADirectoryUntilTheLastOneEnds(t *testing.T) {
	config := Config{Store: options(t.TempDir())}
	dir := config.Store.Dir
	command := must(Connect(t.Context(), config))
	leases := must(ListenForLeases(t.Context(), dir))
	defer leases.lock.Close()
	starter, first := net.Pipe()
	served := make(chan error, 1)
	memory := connect(t, config)
	go func() { served <- leases.Serve(t.Context(), memory, first) }()

	hear := func(lease io.Reader, want string) {
		t.Helper()
		if got, err := bufio.NewReader(lease).ReadString('\n'); got != want {
			t.Fatalf("the lease said %q, %v; want %q", got, err, want)
		}
	}
	hear(starter, "ready\n")
	if _, err := ListenForLeases(t.Context(), dir); !errors.Is(err, ErrLeased) {
		t.Fatalf("a second process got %v", err)
	}

	// The owner leaves, and the next lease makes this process the owner.
	check(t, command.Close())
	second := must(wire.Dial(t.Context(), filepath.Join(dir, "run", "lease"))).(*net.UnixConn)
	defer second.Close()
	hear(second, "ready\n")
	check(t, starter.Close())
	check(t, must(wire.Dial(t.Context(), wire.SocketPath(dir))).Close())
	for held := 0; held != 1; time.Sleep(time.Millisecond) {
		leases.mu.Lock()
		held = leases.held
		leases.mu.Unlock()
	}

	check(t, second.CloseWrite())
	hear(second, "stopping\n")
	check(t, <-served)
}
