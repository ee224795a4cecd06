// Command image packs a memrt binary as an OCI image, with no base image and no container engine.
// It is in a module of its own, so that its libraries are not memrt's dependencies.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	// tag is the name under which an engine loads the image.
	tag = "memrt:latest"
	// user is the number that other images without a shell give their non-root user.
	user       = 65532
	home       = "/var/lib/memrt"
	binaryPath = "/usr/local/bin/memrt"
)

func main() {
	binary := flag.String("binary", "", "memrt, built for Linux without cgo")
	arch := flag.String("arch", "amd64", "its processor")
	version := flag.String("version", "", "its version")
	out := flag.String("o", "", "the archive to write")
	flag.Parse()
	image, err := build(*binary, *arch, *version)
	if err == nil {
		err = writeArchive(*out, image)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// build gives the same bytes for the same binary.
func build(binary, arch, version string) (v1.Image, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		User: fmt.Sprintf("%d:%[1]d", user), Entrypoint: []string{binaryPath}, Cmd: []string{"serve"}, WorkingDir: home,
		// The store lies below the volume's root, which may be another user's. Models and compiled plugins are kept beside it.
		Env:          []string{"PATH=" + path.Dir(binaryPath), "HOME=" + home, "MEMRT_DATA=" + home + "/data", "MEMRT_AUTOSTART=0"},
		Volumes:      map[string]struct{}{home: {}},
		ExposedPorts: map[string]struct{}{"7733/tcp": {}},
		Labels:       map[string]string{"org.opencontainers.image.title": "memrt", "org.opencontainers.image.version": version},
	}})
	if err != nil {
		return nil, err
	}
	for _, files := range [][]file{systemFiles(), {{path: binaryPath, mode: 0o755, content: program}}} {
		packed, err := pack(files)
		if err != nil {
			return nil, err
		}
		layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil },
			tarball.WithMediaType(types.OCILayer), tarball.WithCompressionLevel(6), tarball.WithCompressedCaching)
		if err != nil {
			return nil, err
		}
		if image, err = mutate.AppendLayers(image, layer); err != nil {
			return nil, err
		}
	}
	return image, nil
}

// writeArchive writes an OCI layout, with the list of its blobs that `docker load` reads.
func writeArchive(name string, image v1.Image) error {
	dir, err := os.MkdirTemp("", "memrt-image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": "docker.io/library/" + tag}
	if err := written.AppendImage(image, layout.WithAnnotations(names)); err != nil {
		return err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	blob := func(d v1.Descriptor) string { return path.Join("blobs", d.Digest.Algorithm, d.Digest.Hex) }
	listed := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{tag}}
	for _, layer := range manifest.Layers {
		listed.Layers = append(listed.Layers, blob(layer))
	}
	list, _ := json.Marshal(tarball.Manifest{listed}) // It has only strings.
	if err := written.WriteFile("manifest.json", list, 0o644); err != nil {
		return err
	}
	out, err := os.Create(name)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(out)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), out.Close())
}
