package spool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime/capture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDrainKeepsOrderPastRefusalsAndFailures(t *testing.T) {
	s := In(t.TempDir())
	for _, name := range strings.Fields("a/1 a/bad a/2 b/3 a/4") {
		tenant, id, _ := strings.Cut(name, "/")
		must(t, s.Add(tenant, &capture.Observation{ID: id}))
	}
	for name, text := range map[string]string{"0-torn.json": `{"format":1,`, "1-newer.json": `{"format":2,"observation":[]}`} {
		must(t, os.WriteFile(filepath.Join(s.dir, waitingDir, name), []byte(text), 0o600))
	}
	errRefused, errDown := errors.New("it is bad"), errors.New("down")
	var stored []string
	down := "b"
	to := Receiver{Refused: func(err error) bool { return errors.Is(err, errRefused) }, Admit: func(tenant string, batch []capture.Observation) error {
		if tenant == down {
			return errDown
		} else if slices.ContainsFunc(batch, func(o capture.Observation) bool { return o.ID == "bad" }) {
			return errRefused
		}
		for _, o := range batch {
			stored = append(stored, tenant+"/"+o.ID)
		}
		return nil
	}}
	if err := s.Drain(to); !errors.Is(err, errDown) || len(stored) != 2 {
		t.Fatalf("got %v after %q", err, stored)
	}
	down = ""
	must(t, errors.Join(s.Drain(to), s.Drain(to)))
	var reasons []string
	for entry, err := range s.Entries() {
		must(t, err)
		reasons = append(reasons, entry.Reason)
	}
	if got, want := fmt.Sprint(stored, reasons), "[a/1 a/2 b/3 a/4] [its file is damaged it has format 2, and this memrt reads 1: upgrade it is bad]"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	must(t, filepath.Walk(s.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestAFullSpoolRefusesAndKeepsWhatItHas(t *testing.T) {
	s := In(t.TempDir())
	must(t, s.Add("", &capture.Observation{ID: "1"}))
	must(t, createEmpty(filepath.Join(s.dir, waitingDir, fmt.Sprintf("0-0-%d.json", maxBytes))))
	err := s.Add("", &capture.Observation{ID: "2"})
	if waiting, _ := s.Waiting(); !errors.Is(err, ErrFull) || waiting != 2 {
		t.Errorf("got %v, with %d waiting", err, waiting)
	}
}

func TestFaultsAreCountedAndBounded(t *testing.T) {
	s := In(t.TempDir())
	must(t, s.Report("kind", "same"))
	var hooks sync.WaitGroup
	for range 7 {
		hooks.Go(func() { _ = s.Report("kind", "same") })
	}
	hooks.Wait()
	for i := range maxDetailBytes {
		must(t, s.Report("kind", strings.Repeat("x", i+1)))
	}
	faults, err := s.faults()
	must(t, err)
	total := 0
	for _, fault := range faults {
		total += fault.Count
	}
	if len(faults) != maxFaults+1 || total != 8+maxDetailBytes {
		t.Errorf("got %+v", faults)
	}
}
