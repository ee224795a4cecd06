package server

import (
	"crypto/tls"
	"crypto/x509"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	peerDialTimeout      = time.Second
	peerHandshakeTimeout = 5 * time.Second
	// peerRest is how long a daemon that did not answer is passed over.
	peerRest         = time.Second
	maxIdlePeerConns = 256
)

// peers is a server's way to the other daemons of its group.
type peers struct {
	transport *http.Transport
	// answered counts the requests that a peer answered, and missed the attempts that none did.
	answered, missed atomic.Uint64

	mu sync.Mutex
	// resting says until when a peer is passed over.
	resting map[string]time.Time
}

// newPeers takes the server's own TLS settings, or nil.
func newPeers(own *tls.Config) *peers {
	p := &peers{resting: map[string]time.Time{}, transport: &http.Transport{
		DialContext:           (&net.Dialer{Timeout: peerDialTimeout}).DialContext,
		TLSHandshakeTimeout:   peerHandshakeTimeout,
		ExpectContinueTimeout: math.MaxInt64,   // A body is never sent unasked.
		IdleConnTimeout:       idleTimeout / 2, // Below the peer's, so that this end closes first.
		MaxIdleConnsPerHost:   maxIdlePeerConns,
	}}
	if own != nil {
		p.transport.TLSClientConfig = trusting(own)
	}
	return p
}

// trusting returns a client's settings that trust the system's authorities and
// the server's own chain, so that daemons may share a private authority or one
// self-signed certificate.
func trusting(own *tls.Config) *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	certificates := own.Certificates
	if own.GetCertificate != nil {
		if current, err := own.GetCertificate(&tls.ClientHelloInfo{}); err == nil && current != nil {
			certificates = []tls.Certificate{*current}
		}
	}
	for _, certificate := range certificates {
		for _, der := range certificate.Certificate {
			if parsed, err := x509.ParseCertificate(der); err == nil {
				roots.AddCert(parsed)
			}
		}
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}

func (p *peers) isResting(peer string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Now().Before(p.resting[peer])
}

// rest passes a peer over for a moment, and reports whether its failure is news.
func (p *peers) rest(peer string) (news bool) {
	const remembered = time.Minute
	p.mu.Lock()
	defer p.mu.Unlock()
	for other, until := range p.resting {
		if time.Since(until) > remembered {
			delete(p.resting, other)
		}
	}
	_, known := p.resting[peer]
	p.resting[peer] = time.Now().Add(peerRest)
	return !known
}
