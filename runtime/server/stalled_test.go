package server_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	goruntime "runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
)

func liveBytes() int64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStalledClientsHoldLittleAndOthersAreAnswered(t *testing.T) {
	s := start(t, server.Config{Listen: "127.0.0.1:0"})
	c, err := client.New(s.Address(), "")
	check(t, err)
	defer c.Close()
	large := func(id string) event.Event {
		return event.Event{ID: id, Type: "blob", EntityID: "b", Payload: fmt.Appendf(nil, `{"x":%q}`, strings.Repeat("a", 7<<20))}
	}
	_, err = c.Append(t.Context(), "", large("1"), large("2"))
	check(t, err)
	before := liveBytes()

	// These three fill the room for replies, so no other page is built until one is dropped.
	var holders []net.Conn
	for range 3 {
		conn, err := net.Dial("tcp", s.Address())
		check(t, err)
		defer conn.Close()
		fmt.Fprint(conn, "GET /api/v1/events/query HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
		_, err = conn.Read(make([]byte, 1))
		check(t, err)
		holders = append(holders, conn)
	}
	upload := fmt.Appendf(nil, "POST /api/v1/events/batch HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", 32<<20, make([]byte, 20<<20))
	for range 10 {
		for _, request := range [][]byte{
			[]byte("GET /api/v1/events/query HTTP/1.1\r\nHost: localhost\r\n\r\n"),
			[]byte("GET /api/v1/events/1 HTTP/1.1\r\nHost: localhost\r\n\r\n"),
			upload,
		} {
			conn, err := net.Dial("tcp", s.Address())
			check(t, err)
			defer conn.Close()
			go func() { _, _ = conn.Write(request) }() // It fails once it is dropped.
		}
	}

	page, err := c.Events(t.Context(), runtime.EventsRequest{})
	check(t, err)
	if page.Count != 2 || page.Status != runtime.OK {
		t.Errorf("the page has %d events, and is %s", page.Count, page.Status)
	}
	_, err = c.Append(t.Context(), "", large("3"))
	check(t, err)
	if grown := liveBytes() - before; grown > 200<<20 {
		t.Errorf("the heap grew by %d MiB", grown>>20)
	}
	if !slices.ContainsFunc(holders, func(conn net.Conn) bool {
		_, err := io.Copy(io.Discard, conn)
		return errors.Is(err, syscall.ECONNRESET)
	}) {
		t.Error("no stalled reader was reset")
	}
}
