package examples_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// goName matches pkg.Name, pkg.Type.Member and Type.Member, at the start of inline code.
var goName = regexp.MustCompile(`^\*?(?:([a-z]+)\.([A-Z]\w*)(?:\.([A-Z]\w*))?|([A-Z][a-z]\w*)\.([A-Z]\w*))(?:$|[(\[{])`)

// library is the module's public packages and those that they import, as the compiler exports them.
type library struct {
	files    *token.FileSet
	importer types.Importer
	// public and standard hold import paths.
	public, standard []string
}

func loadLibrary(t *testing.T) *library {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Standard}} {{.Export}}",
		"../cmd/memrt", "../sdk/sdktest", "../sdk/kernel").Output()
	must(t, err)
	l, exports := &library{files: token.NewFileSet()}, map[string]string{}
	for line := range strings.Lines(string(listing)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		exports[fields[0]] = fields[2]
		switch {
		case slices.Contains(strings.Split(fields[0], "/"), "internal"):
		case strings.HasPrefix(fields[0], "github.com/memrt/memrt/") && !strings.Contains(fields[0], "/cmd/"):
			l.public = append(l.public, fields[0])
		case fields[1] == "true":
			l.standard = append(l.standard, fields[0])
		}
	}
	l.importer = importer.ForCompiler(l.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	return l
}

// has looks for a name, and perhaps a field or method of it, in the packages of
// one name. With no package's name, it looks in all the public ones.
func (l *library) has(t *testing.T, packageName, name, member string) bool {
	t.Helper()
	paths := l.public
	if packageName != "" {
		paths = slices.DeleteFunc(slices.Concat(l.public, l.standard), func(p string) bool { return path.Base(p) != packageName })
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		pkg, err := l.importer.Import(path)
		must(t, err)
		object := pkg.Scope().Lookup(name)
		if object == nil || member == "" {
			return object != nil
		}
		found, _, _ := types.LookupFieldOrMethod(object.Type(), true, pkg, member)
		return found != nil
	})
}

func (l *library) typeCheck(source string) error {
	file, err := parser.ParseFile(l.files, "block.go", source, 0)
	if err != nil {
		return err
	}
	_, err = (&types.Config{Importer: l.importer}).Check("block", l.files, []*ast.File{file}, nil)
	return err
}

func TestGoInTheDocsExists(t *testing.T) {
	t.Parallel()
	l, examples := loadLibrary(t), exampleSources(t)
	if !l.has(t, "", "Store", "Recall") || l.has(t, "", "Store", "Refresh") {
		t.Fatal("the look-up cannot tell which methods Store has")
	}
	for _, p := range readPages(t) {
		for _, span := range p.spans() {
			if m := goName.FindStringSubmatch(span); m != nil && !l.has(t, m[1], m[2]+m[4], m[3]+m[5]) {
				t.Errorf("%s: no public package has %s", p.path, span)
			}
		}
		for _, b := range p.blocks {
			switch {
			case b.language != "go":
			case strings.HasPrefix(b.text, "package "):
				if err := l.typeCheck(b.text); err != nil {
					t.Errorf("%s: %v, in:\n%s", p.path, err, b.text)
				}
			case !strings.Contains(examples, b.text):
				t.Errorf("%s: this is neither a whole file nor a part of an example:\n%s", p.path, b.text)
			}
		}
	}
}

// exampleSources returns the text of all the Go files in this directory's subdirectories.
func exampleSources(t *testing.T) string {
	t.Helper()
	var sources strings.Builder
	must(t, fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || path.Dir(name) == "." {
			return err
		}
		source, err := os.ReadFile(name)
		sources.Write(source)
		return err
	}))
	return sources.String()
}
