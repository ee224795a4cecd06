package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeSpeaksTLSToAClientWithItsCA(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // It has a certificate for 127.0.0.1.
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	cert, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	for path, block := range map[string]*pem.Block{cert: {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}, keyFile: {Type: "PRIVATE KEY", Bytes: key}} {
		if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{"MEMRT_EMBEDDER": "none", "MEMRT_AUTOSTART": "0", "MEMRT_CONFIG": os.DevNull, "MEMRT_DATA": dir, "MEMRT_TOKEN": ""} {
		t.Setenv(name, value)
	}

	ctx, stop := context.WithCancel(t.Context())
	said, stdout := io.Pipe()
	stopped := make(chan int)
	go func() {
		status := run(ctx, []string{"serve", "--listen", "127.0.0.1:0", "--json", "--tls-cert", cert, "--tls-key", keyFile}, nil, stdout, io.Discard)
		stdout.Close()
		stopped <- status
	}()
	defer func() { stop(); <-stopped }()
	var ready struct{ URL string }
	if err := json.NewDecoder(said).Decode(&ready); err != nil || !strings.HasPrefix(ready.URL, "https://") {
		t.Fatalf("got %q, %v", ready.URL, err)
	}
	for want, args := range map[string][]string{
		"The owner":            {"whoami", "--server", ready.URL, "--ca-file", cert},
		"with --ca-file":       {"whoami", "--server", ready.URL},
		"holds no certificate": {"whoami", "--server", ready.URL, "--ca-file", keyFile},
		"together":             {"serve", "--tls-cert", cert},
		"cannot use":           {"serve", "--tls-cert", cert, "--tls-key", cert},
	} {
		var printed bytes.Buffer
		run(ctx, args, nil, &printed, &printed)
		if !strings.Contains(printed.String(), want) {
			t.Errorf("%v printed %q", args, printed.String())
		}
	}
}
