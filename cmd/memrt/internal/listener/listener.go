// Package listener says how a daemon is reached: its URL, and its certificate.
//
// It imports only the standard library.
package listener

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"time"
)

// rereadCertificateAfter is how long a renewed certificate may go unnoticed.
const rereadCertificateAfter = time.Minute

// TLS speaks with a certificate that follows its files.
func TLS(certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	pair := &keyPair{certFile: certFile, keyFile: keyFile, logger: logger}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: pair.certificate}, pair.read()
}

type keyPair struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

func (p *keyPair) read() error {
	p.readAt = time.Now()
	certificate, err := tls.LoadX509KeyPair(p.certFile, p.keyFile)
	if err != nil {
		return fmt.Errorf("cannot use the certificate %s with the key %s: %w", p.certFile, p.keyFile, err)
	}
	p.current = &certificate
	return nil
}

func (p *keyPair) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.readAt) > rereadCertificateAfter {
		if err := p.read(); err != nil {
			p.logger.Warn("keeping the old certificate", "error", err)
		}
	}
	return p.current, nil
}

// URL returns where a daemon is reached that will listen on HOST:PORT. Others are told
// before it does, so a port of 0 is picked here, and address is what it must listen on.
func URL(listen string, secure bool) (url, address string, _ error) {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return "", "", err
	}
	if port == "0" {
		probe, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", "", fmt.Errorf("pick a port: %w", err)
		}
		defer probe.Close()
		port = strconv.Itoa(probe.Addr().(*net.TCPAddr).Port)
	}
	address = net.JoinHostPort(host, port)
	if ip, _ := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		if host, err = os.Hostname(); err != nil {
			return "", "", fmt.Errorf("find this machine's name: %w; give --advertise", err)
		}
	}
	if secure {
		return "https://" + net.JoinHostPort(host, port), address, nil
	}
	return "http://" + net.JoinHostPort(host, port), address, nil
}
