package e2e_test

import (
	"bytes"
	"context"
	encoding "encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// faultyBroker is a broker of the test's own. It advertises a proxy on loopback,
// which can lose the acknowledgements of writes.
type faultyBroker struct {
	front net.Listener
	back  string
	// restart returns once the broker has gone away and come back.
	restart func()

	// drops is how many acknowledgements are yet to be lost, and dropped how many were.
	drops, dropped atomic.Int64

	mu sync.Mutex
	// up ends when the proxy cuts its connections.
	up context.Context
}

func newFaultyBroker(t *testing.T) *faultyBroker {
	front, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { front.Close() })
	return &faultyBroker{front: front, up: t.Context()}
}

// realBroker starts Apache Kafka, or skips the test.
func realBroker(t *testing.T) *faultyBroker {
	if os.Getenv("MEMRT_TEST_KAFKA") == "" {
		t.Skip("set MEMRT_TEST_KAFKA to run a real broker")
	}
	b, dir, port, controllerPort := newFaultyBroker(t), t.TempDir(), unusedPort(t), unusedPort(t)
	b.back = "127.0.0.1:" + port
	settings := fmt.Sprintf("advertised.listeners=PLAINTEXT://%s\n", b.front.Addr())
	must(t, os.WriteFile(filepath.Join(dir, "extra.properties"), []byte(settings), 0o600))
	script := func(verb string) {
		cmd := exec.Command("../scripts/kafka", verb, port, dir)
		cmd.Env = append(os.Environ(), "CONTROLLER_PORT="+controllerPort)
		if printed, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("scripts/kafka %s: %v\n%s", verb, err, printed)
		}
	}
	t.Cleanup(func() { script("stop") })
	go b.accept()
	script("start")
	b.restart = func() { script("restart") }
	return b
}

// fakeBroker starts a broker in this process. Its restart is an outage.
func fakeBroker(t *testing.T) *faultyBroker {
	b := newFaultyBroker(t)
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.GroupMinSessionTimeout(time.Second),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			listener, err := net.Listen(network, "127.0.0.1:0")
			if err == nil {
				b.back = listener.Addr().String()
			}
			return advertised{listener, b.front.Addr()}, err
		}))
	must(t, err)
	t.Cleanup(cluster.Close)
	var cut context.CancelFunc
	b.up, cut = context.WithCancel(t.Context())
	b.restart = func() {
		cut()
		time.Sleep(time.Second)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.up, cut = context.WithCancel(t.Context())
	}
	go b.accept()
	return b
}

// advertised is a listener that goes by another address.
type advertised struct {
	net.Listener
	address net.Addr
}

func (a advertised) Addr() net.Addr { return a.address }

func unusedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func (b *faultyBroker) accept() {
	for {
		client, err := b.front.Accept()
		if err != nil {
			return
		}
		go b.relay(client)
	}
}

// relay passes on requests and their responses, one at a time as kafka-go makes them.
func (b *faultyBroker) relay(client net.Conn) {
	b.mu.Lock()
	ctx, hangUp := context.WithCancel(b.up)
	b.mu.Unlock()
	defer hangUp()
	context.AfterFunc(ctx, func() { client.Close() })
	broker, err := new(net.Dialer).DialContext(ctx, "tcp", b.back)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { broker.Close() })
	for {
		request, err := frame(client)
		if err == nil {
			_, err = broker.Write(request)
		}
		if err != nil {
			return
		}
		response, err := frame(broker)
		if err != nil {
			return
		}
		if isProduce := bytes.HasPrefix(request[4:], []byte{0, 0}); isProduce && b.drops.Add(-1) >= 0 {
			b.dropped.Add(1)
			return
		}
		if _, err := client.Write(response); err != nil {
			return
		}
	}
}

// frame reads one message of Kafka's protocol, with its length.
func frame(conn net.Conn) ([]byte, error) {
	var message bytes.Buffer
	_, err := io.CopyN(&message, conn, 4)
	if err == nil {
		_, err = io.CopyN(&message, conn, int64(encoding.BigEndian.Uint32(message.Bytes())))
	}
	return message.Bytes(), err
}
