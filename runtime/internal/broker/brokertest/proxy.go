package brokertest

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/memrt/memrt/runtime/kafka"
)

// Proxy stands between clients and one broker, on loopback. It puts its own port in place of the broker's in
// metadata, so clients in any process stay behind it.
type Proxy struct {
	Addr string // HOST:PORT

	broker   string
	from, to []byte // the broker's host and port as responses spell them, and the proxy's
	drops    atomic.Int64
	dropped  atomic.Int64

	mu  sync.Mutex
	up  context.Context // done while the proxy is down
	cut context.CancelFunc
}

// Proxy starts a proxy that ends with the test.
func (b *Broker) Proxy(t testing.TB) *Proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{Addr: listener.Addr().String(), broker: b.Addr}
	p.from, p.to = spell(b.Addr), spell(p.Addr)
	if len(p.from) != len(p.to) {
		t.Fatalf("the proxy needs a broker on 127.0.0.1, not %s", b.Addr)
	}
	p.SetDown(false)
	t.Cleanup(func() {
		_ = listener.Close()
		p.SetDown(true)
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go p.serve(conn)
		}
	}()
	return p
}

func spell(addr string) []byte {
	host, port, _ := net.SplitHostPort(addr)
	number, _ := strconv.Atoi(port)
	return binary.BigEndian.AppendUint32([]byte(host), uint32(number))
}

// Route returns the address of the same topic through the proxy.
func (p *Proxy) Route(address kafka.Address) kafka.Address {
	return kafka.Address{Brokers: []string{p.Addr}, Topic: address.Topic}
}

// DropAcks lets the next n produce requests reach the broker, and hangs up in place of their answers.
func (p *Proxy) DropAcks(n int) { p.drops.Store(int64(n)) }

// Dropped counts the acknowledgements that were dropped.
func (p *Proxy) Dropped() int { return int(p.dropped.Load()) }

// SetDown cuts every connection, and hangs up on new ones for as long as down is true.
func (p *Proxy) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cut != nil {
		p.cut()
	}
	if !down {
		p.up, p.cut = context.WithCancel(context.Background())
	}
}

func (p *Proxy) serve(client net.Conn) {
	p.mu.Lock()
	ctx, hangUp := context.WithCancel(p.up)
	p.mu.Unlock()
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.broker)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	for p.exchange(ctx, client, server) {
	}
}

// exchange passes on one request and its response, and reports whether the connection goes on.
func (p *Proxy) exchange(ctx context.Context, client, server net.Conn) bool {
	request, err := readFrame(client)
	// The connections are closed a moment after SetDown returns, and nothing may pass meanwhile.
	if err != nil || ctx.Err() != nil || len(request) < 6 {
		return false
	}
	if _, err := server.Write(request); err != nil {
		return false
	}
	response, err := readFrame(server)
	if err != nil {
		return false
	}
	key := protocol.ApiKey(binary.BigEndian.Uint16(request[4:]))
	if key == protocol.Produce && p.drops.Add(-1) >= 0 {
		p.dropped.Add(1)
		return false
	}
	if key == protocol.Metadata || key == protocol.FindCoordinator {
		response = bytes.ReplaceAll(response, p.from, p.to)
	}
	_, err = client.Write(response)
	return err == nil
}

func readFrame(conn net.Conn) ([]byte, error) {
	frame := bytes.NewBuffer(nil)
	if _, err := io.CopyN(frame, conn, 4); err != nil {
		return nil, err
	}
	_, err := io.CopyN(frame, conn, int64(binary.BigEndian.Uint32(frame.Bytes())))
	return frame.Bytes(), err
}
