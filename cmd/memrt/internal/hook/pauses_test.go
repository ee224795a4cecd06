package hook

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var march = time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)

func TestNoPauseIsLostToTheBound(t *testing.T) {
	var rules Rules
	// Two short pauses a day, an hour apart.
	for day := range maxPauses {
		for _, hour := range []time.Duration{0, time.Hour} {
			rules.SetPaused(true, march.AddDate(0, 0, day).Add(hour))
			rules.SetPaused(true, march.AddDate(0, 0, day).Add(hour+time.Second))
			rules.SetPaused(false, march.AddDate(0, 0, day).Add(hour+time.Minute))
		}
	}
	if len(rules.Pauses) != maxPauses {
		t.Errorf("there are %d pauses", len(rules.Pauses))
	}
	for day := range maxPauses - 2 {
		at := march.AddDate(0, 0, day)
		if !rules.WasPaused(at) || !rules.WasPaused(at.Add(time.Hour)) || day > 0 && rules.WasPaused(at.Add(2*time.Hour)) {
			t.Fatalf("day %d is wrong in %v", day, rules.Pauses)
		}
	}
}

func TestAPauseOfFormat1BeganWhenItsFileWasWritten(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, rulesFile)
	if err := errors.Join(os.WriteFile(path, []byte(`{"format":1,"paused":true,"excluded":[".env"]}`), 0o600), os.Chtimes(path, march, march)); err != nil {
		t.Fatal(err)
	}
	rules, err := LoadRules(dir)
	if err != nil || !rules.Paused || !rules.WasPaused(march.AddDate(1, 0, 0)) {
		t.Fatalf("got %+v and %v", rules, err)
	}
	rules.SetPaused(false, march.Add(time.Hour))
	if err := rules.Save(dir); err != nil {
		t.Fatal(err)
	}
	rules, err = LoadRules(dir)
	if err != nil || rules.Format != 2 || rules.Covering("/shop/.env") == "" ||
		rules.WasPaused(march.Add(-time.Second)) || !rules.WasPaused(march) || rules.WasPaused(march.Add(time.Hour)) {
		t.Fatalf("got %+v and %v", rules, err)
	}
}
