package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	const runtimeDir = "../../.."
	files, err := generate(runtimeDir)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(runtimeDir, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("runtime/%s is stale: run make generate", name)
		}
	}
}

// tree has one feature with one operation, and an output that does not parse.
func tree(t *testing.T, feature string) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		storeFile: "<<<<<<< HEAD",
		"internal/wire/operations.go": `package wire
import "` + runtimePackage + `/internal/tally"
var Count = declare((*tally.Service).Count, Route{}, nil)`,
		"internal/tally/tally.go": "package tally\n" + feature,
		"internal/other/other.go": "package other\ntype Total struct{}",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAnOperationBringsItsTypesAndComments(t *testing.T) {
	files, err := generate(tree(t, `
// Count is like [Service.Sum].
func (s *Service) Count(ctx context.Context, name string) (t Total, err error)
type Total struct { Units map[string][]*Unit; cache Cache }
// Unit is what is counted.
type Unit string
type Cache struct{}
const ( Days Unit = "days"; secret Unit = "" )`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		storeFile: "// Count is like [Store.Sum].\nfunc (s operations) Count(ctx context.Context, name string) (Total, error) {\n\treturn wire.Count.Call(ctx, s, name)\n",
		typesFile: ")\n\ntype Total = tally.Total\n\n// Unit is what is counted.\ntype Unit = tally.Unit\n\nconst (\n\tDays = tally.Days\n)\n",
	} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s lacks %q:\n%s", name, want, files[name])
		}
	}
}

func TestAMistakeIsNamed(t *testing.T) {
	for feature, want := range map[string]string{
		`func (s *Service) Count(ctx context.Context) error`: "wire.Count needs func (s *Service) Count(",
		`import "` + runtimePackage + `/internal/other"
func (s *Service) Count(ctx context.Context) (Total, error)
type Total struct { Inner other.Total }`: "tally.Total and other.Total would both be runtime.Total",
	} {
		if _, err := generate(tree(t, feature)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
