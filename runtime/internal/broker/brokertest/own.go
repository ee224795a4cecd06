package brokertest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Own is a real broker that one test has to itself, and may stop and start.
type Own struct {
	Broker
	t               testing.TB
	dir, controller string
	heap            string
}

// StartOwn starts a real broker through scripts/kafka, or skips the test as [Real] does. In
// properties, which override its settings, $LISTENER and $CONTROLLER stand for its own listeners.
func StartOwn(t testing.TB, properties string) *Own {
	t.Helper()
	Real(t)
	o := newOwn(t)
	o.configure(properties)
	t.Cleanup(o.Kill)
	o.Start()
	return o
}

func newOwn(t testing.TB) *Own {
	return &Own{Broker: Broker{Addr: FreeAddr(t), disposable: true}, t: t, dir: t.TempDir(), controller: FreeAddr(t)}
}

func (o *Own) configure(properties string) {
	o.t.Helper()
	properties = strings.NewReplacer("$LISTENER", "PLAINTEXT://"+o.Addr, "$CONTROLLER", "CONTROLLER://"+o.controller).Replace(properties)
	if err := os.WriteFile(filepath.Join(o.dir, "extra.properties"), []byte(properties), 0o600); err != nil {
		o.t.Fatal(err)
	}
}

// Start starts the broker again with its data, and returns once it serves.
func (o *Own) Start() { o.run("start") }

// Stop stops the broker.
func (o *Own) Stop() { o.run("stop") }

// Kill ends the broker with no warning to it or its cluster.
func (o *Own) Kill() { o.run("kill") }

func (o *Own) run(verb string) {
	o.t.Helper()
	if err := o.script(verb); err != nil {
		o.t.Fatal(err)
	}
}

func (o *Own) script(verb string) error {
	goMod, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	script := filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "scripts", "kafka")
	_, port, _ := net.SplitHostPort(o.Addr)
	_, controllerPort, _ := net.SplitHostPort(o.controller)
	cmd := exec.CommandContext(context.Background(), script, verb, port, o.dir)
	cmd.Env = append(os.Environ(), "CONTROLLER_PORT="+controllerPort, "BROKER_HEAP="+o.heap)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// FreeAddr returns a loopback HOST:PORT on which nothing listens.
func FreeAddr(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
