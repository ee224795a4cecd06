package main

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// archive names what `make image` wrote. These tests fail without it, since only .ci/packaging runs them.
func archive(t *testing.T) string {
	name := os.Getenv("MEMRT_TEST_IMAGE")
	if name == "" {
		t.Fatal("set MEMRT_TEST_IMAGE to an archive from make image, or run .ci/packaging")
	}
	return name
}

func untar(t *testing.T, r io.Reader, dir string) {
	for files := tar.NewReader(r); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		check(t, err)
		name := filepath.Join(dir, header.Name)
		if header.Typeflag == tar.TypeDir {
			check(t, os.MkdirAll(name, 0o700))
		} else {
			check(t, os.WriteFile(name, must(io.ReadAll(files))(t), 0o600))
		}
		check(t, os.Chmod(name, header.FileInfo().Mode()))
		if os.Geteuid() == 0 {
			check(t, os.Chown(name, header.Uid, header.Gid))
		}
	}
}

// ociIndex reads the archive as an OCI layout.
func ociIndex(t *testing.T) v1.ImageIndex {
	dir, file := t.TempDir(), must(os.Open(archive(t)))(t)
	defer file.Close()
	untar(t, file, dir)
	return must(layout.ImageIndexFromPath(dir))(t)
}

// A container is the image's layers, unpacked. It shares the test's network.
type container struct {
	t      *testing.T
	root   string
	config v1.Config
}

func newContainer(t *testing.T) *container {
	index := ociIndex(t)
	image := must(index.Image(must(index.IndexManifest())(t).Manifests[0].Digest))(t)
	c := &container{t, t.TempDir(), must(image.ConfigFile())(t).Config}
	check(t, os.Chmod(c.root, 0o755))
	for _, layer := range must(image.Layers())(t) {
		files := must(layer.Uncompressed())(t)
		untar(t, files, c.root)
		check(t, files.Close())
	}
	c.config.Env = append(c.config.Env, "MEMRT_EMBEDDER=none")
	return c
}

func (c *container) put(name string, content []byte) {
	check(c.t, os.MkdirAll(filepath.Dir(filepath.Join(c.root, name)), 0o755))
	check(c.t, os.WriteFile(filepath.Join(c.root, name), content, 0o644))
}

// command runs the entry point as the image's user, with the image's files and variables and no others.
func (c *container) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	c.t.Cleanup(cancel)
	name, group, _ := strings.Cut(c.config.User, ":")
	uid, gid := must(strconv.Atoi(name))(c.t), must(strconv.Atoi(group))(c.t)
	cmd := exec.CommandContext(ctx, c.config.Entrypoint[0], args...)
	cmd.Env, cmd.Dir = c.config.Env, c.config.WorkingDir
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: c.root, Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.Credential.NoSetGroups = syscall.CLONE_NEWUSER, true
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: os.Getegid(), Size: 1}}
	}
	return cmd
}

func (c *container) run(args ...string) string {
	c.t.Helper()
	cmd := c.command(args...)
	cmd.Stderr = c.t.Output()
	return strings.TrimSpace(string(must(cmd.Output())(c.t)))
}

// serve starts a daemon on a free port of loopback, whatever its arguments say. Stop fails the test unless SIGTERM ends it well.
func (c *container) serve(args ...string) (url string, stop func()) {
	c.t.Helper()
	cmd := c.command(append(args, "--listen=127.0.0.1:0", "--json")...)
	cmd.Stderr = c.t.Output()
	out := must(cmd.StdoutPipe())(c.t)
	check(c.t, cmd.Start())
	c.t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have been stopped.
		_ = cmd.Wait()
	})
	var ready struct{ URL string }
	check(c.t, json.NewDecoder(out).Decode(&ready))
	return ready.URL, func() {
		c.t.Helper()
		check(c.t, cmd.Process.Signal(syscall.SIGTERM))
		check(c.t, cmd.Wait())
	}
}
