package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The file may be edited by hand, so it has no checksum, and damage within a
// pattern cannot be told from an edit. No other damage may lift a rule.
func TestDamagedRulesAreNamed(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, rulesFile)
	if err := (Rules{Format: rulesFormat, Paused: true, Excluded: []string{".env"}}).Save(dir); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	pattern := bytes.Index(data, []byte(".env"))
	for bit := range 8 * len(data) {
		at, damaged := bit/8, bytes.Clone(data)
		damaged[at] ^= 1 << (bit % 8)
		if at >= pattern && at < pattern+len(".env") {
			continue
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		rules, err := LoadRules(dir)
		if err == nil && (!rules.Paused || rules.Covering("/shop/.env") == "") || err != nil && !strings.Contains(err.Error(), path) {
			t.Fatalf("%s gives %+v and %v", damaged, rules, err)
		}
	}
}

func TestARuleThatWouldCoverNothingIsRefused(t *testing.T) {
	for text, good := range map[string]bool{
		`{"excluded": ["/", "/src/private", "*.pem"]}`: true, "\ufeff{}\r\n": true, "": false, `{} {"paused": true}`: false,
		`{"excluded": ["private/"]}`: false, `{"excluded": ["~/private"]}`: false, `{"excluded": ["/src/private/"]}`: false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, rulesFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadRules(dir); good != (err == nil) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
