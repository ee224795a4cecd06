package server

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// CheckAddress says whether an address has the form that Config.Listen takes.
func CheckAddress(address string) error {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fault.Invalid("cannot listen on %.80q: give HOST:PORT, such as 127.0.0.1:7733", address)
	}
	// No name is resolved, since a resolver could answer with any interface.
	if _, err := netip.ParseAddr(host); err != nil && host != "" && !isLoopback(host) {
		return fault.Invalid("cannot listen on %.80q: give an IP address or localhost as the host", address)
	}
	return nil
}

// bindable returns the address to bind, if it is safe to serve there.
func (c *Config) bindable(hasTokens bool) (string, error) {
	if err := CheckAddress(c.Listen); err != nil {
		return "", err
	}
	switch host, port, _ := net.SplitHostPort(c.Listen); {
	case strings.EqualFold(host, "localhost"):
		return net.JoinHostPort("127.0.0.1", port), nil
	case isLoopback(host):
	case !hasTokens:
		return "", fault.Invalid("cannot listen on %.80q: the store has no tokens, so it is served on loopback only; "+
			"use 127.0.0.1:%s, or run `memrt token create` first", c.Listen, port)
	case c.TLS == nil && !c.PlainHTTP:
		return "", fault.Invalid("cannot listen on %.80q without TLS, since tokens and memories would cross the network as they are; "+
			"give --tls-cert and --tls-key, or --plain-http behind a proxy that ends TLS", c.Listen)
	}
	return c.Listen, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func onSocket(r *http.Request) bool {
	_, socket := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr)
	return socket
}

// guard keeps other sites' pages out. A page can reach loopback from the user's
// browser: under its own name by DNS rebinding, which Host shows, or across
// sites, which Origin and Sec-Fetch-Site show. No page can reach the socket.
func (s *Server) guard(r *http.Request) error {
	if onSocket(r) {
		return nil
	}
	// Once tokens are needed, a rebound page has none, and the server may go by
	// any name that DNS or a proxy gives it.
	if !s.hosted.Access.NeedsToken() && !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return fault.Forbidden("the Host header is %.80q; use 127.0.0.1, [::1] or localhost", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "https://"+r.Host) && (r.TLS != nil || !strings.EqualFold(origin, "http://"+r.Host)) {
			return fault.Forbidden("the Origin header is %.80q; only this server's own pages may call it", origin)
		}
	}
	// Any site may link to the front page, though not put it in a frame.
	linked := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" && site != "none" && !linked {
		return fault.Forbidden("the Sec-Fetch-Site header is %.80q; only this server's own pages may call it", site)
	}
	return nil
}

// refuse answers a request that reaches no operation.
func refuse(w http.ResponseWriter, err error) { writeProblem(w, wire.NewProblem(err, false)) }

func writeProblem(w http.ResponseWriter, problem *wire.Problem) {
	maps.Copy(w.Header(), problem.Header())
	w.WriteHeader(problem.Status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(problem) // The caller has gone, and there is nobody to tell.
}
