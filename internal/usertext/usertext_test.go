package usertext

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReadFileGivesUTF8AndRepairsNothing(t *testing.T) {
	for saved, want := range map[string]string{
		"":                       "",
		"é\r\n":                  "é\r\n",
		"\ufeffé":                "é",
		"\xff\xfe\xe9\x00\n\x00": "é\n",
		"\xfe\xff\x00\xe9\x00\n": "é\n",
		"caf\xe9":                "caf\xe9",
		"\ufeffcaf\xe9":          "caf\xe9",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%q is read as %q, %v; want %q", saved, got, err, want)
		}
	}
}
