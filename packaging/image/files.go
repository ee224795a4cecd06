package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"fmt"
	"strings"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// authoritiesPath is where Go first looks for them on Linux.
const authoritiesPath = "/etc/ssl/certs/ca-certificates.crt"

// A file is a directory if its path ends in a slash.
type file struct {
	path    string
	mode    int64
	owner   int
	content []byte
}

func systemFiles() (files []file) {
	for _, dir := range strings.Fields("/etc/ /etc/ssl/ /etc/ssl/certs/ /usr/ /usr/local/ /usr/local/bin/ /var/ /var/lib/") {
		files = append(files, file{path: dir, mode: 0o755})
	}
	return append(files,
		file{path: "/tmp/", mode: 0o1777},
		file{path: home + "/", mode: 0o700, owner: user},
		file{path: "/etc/passwd", mode: 0o644, content: fmt.Appendf(nil, "memrt:x:%d:%[1]d::%s:/sbin/nologin\n", user, home)},
		file{path: "/etc/group", mode: 0o644, content: fmt.Appendf(nil, "memrt:x:%d:\n", user)},
		file{path: authoritiesPath, mode: 0o644, content: authorities()},
	)
}

// authorities returns Mozilla's, as of the version in go.mod. It leaves out those that
// are trusted only up to a date, which PEM cannot say.
func authorities() (all []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			all = append(all, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return all
}

func pack(files []file) ([]byte, error) {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, f := range files {
		header := &tar.Header{Name: strings.TrimPrefix(f.path, "/"), Mode: f.mode, Uid: f.owner, Gid: f.owner, Size: int64(len(f.content))}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}
