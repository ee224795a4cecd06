package server

import (
	"crypto/tls"
	"strings"
	"testing"
)

func TestLeavingLoopbackTakesTokensAndTLS(t *testing.T) {
	for _, address := range []string{":7733", "0.0.0.0:7733", "[::]:7733", "192.0.2.1:80"} {
		for _, c := range []struct {
			config  Config
			tokens  bool
			refusal string
		}{
			{Config{}, false, "no tokens"},
			{Config{TLS: new(tls.Config), PlainHTTP: true}, false, "no tokens"},
			{Config{}, true, "without TLS"},
			{Config{TLS: new(tls.Config)}, true, ""},
			{Config{PlainHTTP: true}, true, ""},
		} {
			c.config.Listen = address
			if _, err := c.config.bindable(c.tokens); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v: got %v", c, err)
			}
		}
	}
}
