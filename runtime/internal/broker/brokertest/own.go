package brokertest

import (
	"context"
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
}

// StartOwn starts a real broker through scripts/kafka, or skips the test as [Real] does. In
// properties, which override its settings, $LISTENER and $CONTROLLER stand for its own listeners.
func StartOwn(t testing.TB, properties string) *Own {
	t.Helper()
	Real(t)
	o := &Own{Broker: Broker{Addr: FreeAddr(t), disposable: true}, t: t, dir: t.TempDir(), controller: FreeAddr(t)}
	properties = strings.NewReplacer("$LISTENER", "PLAINTEXT://"+o.Addr, "$CONTROLLER", "CONTROLLER://"+o.controller).Replace(properties)
	if err := os.WriteFile(filepath.Join(o.dir, "extra.properties"), []byte(properties), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(o.Stop)
	o.Start()
	return o
}

// Start starts the broker again with its data, and returns once it serves.
func (o *Own) Start() { o.run("start") }

// Stop stops the broker.
func (o *Own) Stop() { o.run("stop") }

func (o *Own) run(verb string) {
	o.t.Helper()
	goMod, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		o.t.Fatalf("find the module: %v", err)
	}
	script := filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "scripts", "kafka")
	_, port, _ := net.SplitHostPort(o.Addr)
	_, controllerPort, _ := net.SplitHostPort(o.controller)
	cmd := exec.CommandContext(context.Background(), script, verb, port, o.dir)
	cmd.Env = append(os.Environ(), "CONTROLLER_PORT="+controllerPort)
	if output, err := cmd.CombinedOutput(); err != nil {
		o.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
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
