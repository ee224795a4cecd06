package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/internal/wire"
	"github.com/memrt/memrt/runtime/server"
)

func TestTheSocketIsFoundFromTheDirectory(t *testing.T) {
	for name, below := range map[string]string{"short": "data", "long": strings.Repeat(strings.Repeat("d", 200)+"/", 3)} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			dir := filepath.Join(root, below)
			stale, err := wire.Listen(wire.SocketPath(dir))
			check(t, err)
			check(t, stale.Close())
			check(t, os.Chmod(filepath.Dir(wire.SocketPath(dir)), 0o777))
			check(t, os.Symlink(dir, filepath.Join(root, "link")))
			t.Chdir(root)

			s := start(t, server.Config{Dir: dir})
			for _, spelling := range []string{dir, below, "link"} {
				c, err := client.ForDir(spelling)
				check(t, err)
				if owner, err := c.Owner(t.Context()); err != nil || owner.PID != os.Getpid() {
					t.Errorf("by %.20s: %+v, %v", spelling, owner, err)
				}
			}
			for _, path := range []string{wire.SocketPath(dir), filepath.Dir(wire.SocketPath(dir))} {
				info, err := os.Stat(path)
				check(t, err)
				if info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s is %v", info.Name(), info.Mode())
				}
			}
			check(t, s.Shutdown(t.Context()))
			if _, err := os.Stat(wire.SocketPath(dir)); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("the socket outlived the server: %v", err)
			}
		})
	}
}

// begin returns once a handler is waiting for the body. Finish sends it, and returns the status.
func begin(t *testing.T, address, line, body string, header ...string) (finish func() int) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	replies := bufio.NewReader(conn)
	exchange := func(text string) int {
		_, _ = io.WriteString(conn, text)
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	head := fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n", line, len(body))
	for pair := range slices.Chunk(header, 2) {
		head += pair[0] + ": " + pair[1] + "\r\n"
	}
	head += "\r\n"
	if status := exchange(head); status != http.StatusContinue {
		t.Fatalf("got %d", status)
	}
	return func() int { return exchange(body) }
}

func TestShutdownEndsFollowersAndLetsWritersFinish(t *testing.T) {
	s := start(t, server.Config{Listen: "127.0.0.1:0"})
	follower := begin(t, s.Address(), "GET /api/v1/events/query?entity_id=none&wait=300", "{}")
	writer := begin(t, s.Address(), "POST /api/v1/events", plain)
	stopped := make(chan error)
	go func() { stopped <- s.Shutdown(context.Background()) }()

	if status := follower(); status != http.StatusServiceUnavailable {
		t.Errorf("the follower got %d", status)
	}
	c, err := client.New(s.Address(), "")
	check(t, err)
	if _, err := c.Status(t.Context(), runtime.StatusRequest{}); !errors.Is(err, client.ErrUnreachable) {
		t.Errorf("a new request got %v", err)
	}
	if status := writer(); status != http.StatusOK {
		t.Errorf("the writer got %d", status)
	}
	check(t, <-stopped)
}

func TestShutdownDropsAStalledRequest(t *testing.T) {
	s := start(t, server.Config{Listen: "127.0.0.1:0"})
	stalled := begin(t, s.Address(), "POST /api/v1/events", plain)
	grace, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	check(t, s.Shutdown(grace))
	if status := stalled(); status != 0 {
		t.Errorf("got %d after the server had stopped", status)
	}
}

func TestAPanicIsAnsweredRatherThanDropped(t *testing.T) {
	c, err := client.New(start(t, server.Config{Listen: "127.0.0.1:0", HandOver: func() { panic("broken") }}).Address(), "")
	check(t, err)
	defer c.Close()
	if err := c.HandOver(t.Context()); err == nil || errors.Is(err, client.ErrInterrupted) || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
}
