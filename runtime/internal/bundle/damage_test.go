package bundle

import (
	"archive/zip"
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

const smallModule = "\x00asm\x01\x00\x00\x00"

// A data directory keeps a bundle, and the next release runs plugins from it.
func TestADamagedArchiveGivesNoOtherPlugin(t *testing.T) {
	data := smallArchive(t)
	want, err := Archive(data).Read()
	if err != nil || len(want.Plugins) != 1 {
		t.Fatal(want, err)
	}
	for at := range data {
		damaged := bytes.Clone(data)
		damaged[at] ^= 1 << (at % 8)
		index, _ := Archive(damaged).Read()
		for _, p := range index.Plugins {
			if p.Name == "bm25" && !reflect.DeepEqual(p, want.Plugins[0]) {
				t.Errorf("a flip at %d changes the description", at)
			}
		}
		if module, err := Archive(damaged).Module("bm25"); err == nil && string(module) != smallModule {
			t.Errorf("a flip at %d changes the module", at)
		}
	}
}

func smallArchive(t *testing.T) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	w.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor())
	description := `{"hash":"` + strings.Repeat("0", 64) + `","manifest":{"name":"bm25"}}`
	for _, file := range [][2]string{{"bm25.json", description}, {"bm25.wasm", smallModule}} {
		content, err := w.CreateHeader(&zip.FileHeader{Name: file[0], Method: zstd.ZipMethodWinZip})
		if err == nil {
			_, err = io.WriteString(content, file[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}
