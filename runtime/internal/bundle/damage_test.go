package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// A data directory keeps a bundle, and the next release runs plugins from it.
func TestADamagedArchiveGivesNoOtherPlugin(t *testing.T) {
	data := onlyPlugin(t, "bm25")
	want, err := Archive(data).Read()
	if err != nil || len(want.Plugins) != 1 {
		t.Fatal(want, err)
	}
	// Every byte of the zip's directory, which has no checksum, and a few of the rest.
	directoryAt := bytes.LastIndex(data[:bytes.LastIndex(data, []byte("PK\x01\x02"))], []byte("PK\x01\x02"))
	for at := 0; at < len(data); at++ {
		data[at] ^= 1 << (at % 8)
		damaged := Archive(data)
		data[at] ^= 1 << (at % 8)
		index, _ := damaged.Read()
		for _, p := range index.Plugins {
			if p.Name == "bm25" && !reflect.DeepEqual(p, want.Plugins[0]) {
				t.Errorf("a flip at %d changes the description", at)
			}
		}
		if module, err := damaged.Module("bm25"); err == nil && fmt.Sprintf("%x", sha256.Sum256(module)) != want.Plugins[0].Hash {
			t.Errorf("a flip at %d changes the module", at)
		}
		if at < directoryAt {
			at = min(at+len(data)/8, directoryAt-1)
		}
	}
}

func onlyPlugin(t *testing.T, name string) []byte {
	files, err := Carried().open()
	if err != nil {
		t.Fatal(err)
	}
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, file := range files.File {
		if strings.HasPrefix(file.Name, name+".") {
			if err := w.Copy(file); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}
