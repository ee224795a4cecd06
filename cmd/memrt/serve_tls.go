package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime/owner"
)

// rereadCertificateAfter is how long a renewed certificate may go unnoticed.
const rereadCertificateAfter = time.Minute

func serveTLS(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	var pair keyPair
	flags.Var(nonEmpty(&pair.certFile), "tls-cert", "speak TLS, with the certificate chain in this PEM `FILE`")
	flags.Var(nonEmpty(&pair.keyFile), "tls-key", "the private key of --tls-cert, in this PEM `FILE`")
	plain := flags.Bool("plain-http", false, "leave loopback without TLS, so that tokens and memories travel unencrypted")
	return func(config *owner.ServeConfig) error {
		switch {
		case (pair.certFile == "") != (pair.keyFile == ""):
			return usagef("give --tls-cert and --tls-key together")
		case pair.certFile != "" && *plain:
			return usagef("give --tls-cert or --plain-http, not both")
		case pair.certFile != "":
			pair.logger = config.Store.Logger
			config.TLS = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: pair.certificate}
			return pair.read()
		case *plain:
			config.PlainHTTP = true
			config.Store.Logger.Warn("serving without TLS: whoever can watch the network can read tokens and memories")
		}
		return nil
	}
}

// keyPair is a certificate that follows its files.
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
