package inflight

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/runtime/internal/meter"
)

// The tests run on synctest's clock, over pipes, with pools of 8 MiB.
const (
	testPoolBytes = 8 << 20
	largeBytes    = 5 << 20
)

// rig is a server, and its listener.
type rig struct {
	t     *testing.T
	room  *Room
	conns chan net.Conn
}

func (r *rig) Accept() (net.Conn, error) {
	if conn, open := <-r.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (r *rig) Close() error { close(r.conns); return nil }
func (*rig) Addr() net.Addr { return &net.UnixAddr{} }

func run(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, room: &Room{newPool(testPoolBytes), newPool(testPoolBytes)}, conns: make(chan net.Conn)}
		server := &http.Server{Handler: r, ConnContext: WithConn}
		go func() { _ = server.Serve(r) }()
		test(t, r)
		time.Sleep(2 * maxRoomWait)
		server.Close()
		synctest.Wait()
		for _, p := range []*pool{r.room.bodies, r.room.replies} {
			if p.largeBytes != 0 || p.smallBytes != 0 || len(p.holders) != 0 || len(p.queue) != 0 {
				t.Errorf("room was not given back: %+v", p)
			}
		}
	})
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	x := r.room.Begin(w, request)
	defer x.End()
	size, _ := strconv.Atoi(request.URL.RawQuery)
	var err error
	switch request.URL.Path {
	case "/page", "/poll":
		err = x.Answer(request.Context(), true, func(ctx context.Context) (any, error) {
			if err := meter.Add(ctx, int64(size)); err != nil {
				return "partial", nil
			}
			if request.URL.Path == "/poll" {
				meter.Reset(ctx)
				time.Sleep(time.Hour)
			}
			return strings.Repeat("a", size), ctx.Err()
		})
	case "/upload", "/busy":
		var data []byte
		data, err = x.ReadBody(int64(size))
		if request.URL.Path == "/busy" {
			time.Sleep(maxRoomWait + time.Minute)
		}
		if err == nil {
			fmt.Fprint(x, bytes.Count(data, []byte("a")))
		}
	case "/stream":
		_, _ = io.Copy(io.Discard, x.Request.Body)
		for range 3 {
			fmt.Fprint(x, "tick ")
			x.Flush()
			time.Sleep(time.Hour)
		}
		fmt.Fprint(x, request.Context().Err())
	}
	if err != nil {
		fmt.Fprint(x, err)
	}
}

// send begins a request, and sends the first bytes of its body.
func (r *rig) send(target string, declared, sent int) net.Conn {
	client, server := net.Pipe()
	r.conns <- server
	r.t.Cleanup(func() { client.Close() })
	go func() {
		fmt.Fprintf(client, "POST %s HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n", target, declared)
		if sent > 0 {
			_, _ = client.Write(bytes.Repeat([]byte("a"), sent))
		}
	}()
	synctest.Wait()
	return client
}

func answer(from io.Reader) string {
	response, err := http.ReadResponse(bufio.NewReader(from), nil)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

// slowly reads or writes 64 KiB a second.
type slowly struct{ net.Conn }

func (s slowly) Read(into []byte) (int, error) {
	n, err := s.Conn.Read(into[:min(len(into), 64<<10)])
	time.Sleep(time.Duration(n) * time.Second >> 16)
	return n, err
}

func (s slowly) write(sizeBytes int) {
	for range sizeBytes >> 16 {
		time.Sleep(time.Second)
		_, _ = s.Write(bytes.Repeat([]byte("a"), 64<<10))
	}
}

func path(route string, size int) string { return fmt.Sprint(route, "?", size) }
func page(size int) string               { return `"` + strings.Repeat("a", size) + "\"\n" }

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %d bytes, %.90q; want %d, %.90q", len(got), got, len(want), want)
	}
}

func closed(conn net.Conn) bool { return errors.Is(conn.SetDeadline(time.Time{}), io.ErrClosedPipe) }

func TestAStalledClientIsDropped(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		stalled := map[string]net.Conn{
			"a large reply":             r.send(path("/page", largeBytes), 0, 0),
			"a small reply":             r.send(path("/page", 10), 0, 0),
			"a large body":              r.send(path("/upload", largeBytes), largeBytes, largeBytes-1),
			"a small body":              r.send(path("/upload", 10), 10, 5),
			"a body that nobody wanted": r.send("/nothing", 10, 5),
		}
		trickle := r.send(path("/upload", 1000), 1000, 0)
		stalled["a trickle"] = trickle
		go func() {
			for err := error(nil); err == nil; time.Sleep(time.Second) {
				_, err = trickle.Write([]byte("a"))
			}
		}()
		time.Sleep(maxStall - time.Second)
		for name, conn := range stalled {
			if closed(conn) {
				t.Errorf("%s was dropped early", name)
			}
		}
		time.Sleep(2 * maxStall) // A pipe has no buffer, so the refusal stalls too.
		for name, conn := range stalled {
			if !closed(conn) {
				t.Errorf("%s is still connected", name)
			}
		}
	})
}

func TestStalledClientsStayWithinTheRoomAndGiveWay(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		for range 10 {
			r.send(path("/page", largeBytes), 0, 0)
			r.send(path("/upload", largeBytes), largeBytes, freeBytes+10)
		}
		for _, p := range []*pool{r.room.bodies, r.room.replies} {
			if p.largeBytes > testPoolBytes || len(p.queue) != 9 {
				t.Errorf("%d bytes are held, and %d requests wait", p.largeBytes, len(p.queue))
			}
		}
		began := time.Now()
		expect(t, answer(r.send(path("/page", 200_000), 0, 0)), page(200_000))
		expect(t, answer(r.send(path("/upload", 200_000), 200_000, 200_000)), "200000")
		if waited := time.Since(began); waited != 0 {
			t.Errorf("small requests waited %s", waited)
		}
		expect(t, answer(r.send(path("/page", largeBytes), 0, 0)), page(largeBytes))
		expect(t, answer(r.send(path("/upload", largeBytes), largeBytes, largeBytes)), strconv.Itoa(largeBytes))
		if waited := time.Since(began); waited > 5*crowdedStall {
			t.Errorf("large requests waited %s", waited)
		}
	})
}

func TestASlowClientFinishesThoughOthersWait(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		reader := r.send(path("/page", largeBytes), 0, 0)
		r.send(path("/page", largeBytes), 0, 0)
		expect(t, answer(slowly{reader}), page(largeBytes))

		writer := r.send(path("/upload", largeBytes), largeBytes, 128<<10)
		r.send(path("/upload", largeBytes), largeBytes, largeBytes)
		slowly{writer}.write(largeBytes - 128<<10)
		expect(t, answer(writer), strconv.Itoa(largeBytes))
	})
}

func TestTheServersOwnWaitsAreFree(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		poll := r.send(path("/poll", largeBytes), 0, 0)
		expect(t, answer(r.send(path("/page", largeBytes), 0, 0)), page(largeBytes))
		expect(t, answer(poll), page(largeBytes))
		expect(t, answer(r.send("/stream", 10, 10)), "tick tick tick <nil>")
	})
}

func TestAWaitForRoomEnds(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		working := r.send(path("/busy", largeBytes), largeBytes, largeBytes)
		expect(t, answer(r.send(path("/upload", largeBytes), largeBytes, largeBytes)), ErrBusy.Error())
		expect(t, answer(working), strconv.Itoa(largeBytes))
	})
}

func TestABodyComesWholeAtEverySize(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		for _, size := range []int{0, 1, freeBytes, freeBytes + 1, testPoolBytes + 1} {
			expect(t, answer(r.send(path("/upload", size), size, size)), strconv.Itoa(size))
		}
		// With no length given, the limit decides where it is gathered.
		for limit, want := range map[int]string{99_999: "http: request body too large", 100_000: "100000", 2 * bodyPoolBytes: "100000"} {
			client, server := net.Pipe()
			r.conns <- server
			request, _ := http.NewRequest(http.MethodPost, "http://h"+path("/upload", limit), io.MultiReader(strings.NewReader(strings.Repeat("a", 100_000))))
			go func() { _ = request.Write(client) }()
			expect(t, answer(client), want)
			client.Close()
		}
	})
}
