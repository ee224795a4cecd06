package server_test

import (
	"errors"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

func TestAnAddressIsAnIPAndAPort(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "127.0.0.2:80", "[::1]:7733", "LocalHost:7733"} {
		check(t, server.CheckAddress(address))
	}
	for _, address := range []string{"", "localhost.invalid:80", "127.0.0.1", "127.0.0.1:http", "127.0.0.1:65536"} {
		if err := server.CheckAddress(address); !errors.Is(err, runtime.ErrInvalid) {
			t.Errorf("%q: got %v", address, err)
		}
	}
	if _, err := server.Start(openStore(t), server.Config{Listen: "127.0.0.1"}); !errors.Is(err, runtime.ErrInvalid) {
		t.Errorf("Start did not check its address: %v", err)
	}
}

func TestWebPagesAreKeptOut(t *testing.T) {
	d := newDaemon(t)
	for _, header := range [][]string{
		{"Host", "site.invalid"}, {"Host", "127.0.0.1.invalid:80"}, {"Host", "localhost.invalid"},
		{"Origin", "https://site.invalid"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		for _, line := range []string{"POST /api/v1/events", "GET /api/v1/events/query", "GET /metrics"} {
			d.send(line, plain, header...).has(403, `{"type": "urn:memrt:problem:forbidden"}`).says(header[0])
		}
	}
	for _, header := range [][]string{
		{"Host", "localhost:9000"}, {"Host", "[::1]:9000"}, {"Host", "[::1]"},
		{"Origin", "http://" + d.Address(), "Sec-Fetch-Site", "same-origin"}, {"Sec-Fetch-Site", "none"},
	} {
		d.send("GET /api/v1/events/query", "", header...).has(200, `{"count": 0}`)
	}
}
