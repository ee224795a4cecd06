package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	runtimePackage = "github.com/memrt/memrt/runtime"
	wirePackage    = runtimePackage + "/internal/wire"
)

func isInternal(pkg string) bool { return strings.HasPrefix(pkg, runtimePackage+"/internal/") }

// source reads the packages in and below package runtime, and collects what is wrong with them.
type source struct {
	dir      string
	packages map[string][]*file
	err      error
}

func (s *source) failf(format string, args ...any) {
	s.err = errors.Join(s.err, fmt.Errorf(format, args...))
}

// file is a parsed file of the package with the import path pkg.
type file struct {
	*ast.File
	pkg string
}

// files leaves out tests, and what this program writes.
func (s *source) files(pkg string) []*file {
	if files, ok := s.packages[pkg]; ok {
		return files
	}
	names, _ := filepath.Glob(filepath.Join(s.dir, strings.TrimPrefix(pkg, runtimePackage), "*.go")) // The pattern is valid.
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || name == filepath.Join(s.dir, storeFile) || name == filepath.Join(s.dir, typesFile) {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			s.failf("%w", err)
			continue
		}
		s.packages[pkg] = append(s.packages[pkg], &file{parsed, pkg})
	}
	return s.packages[pkg]
}

// nodes yields the declarations of a package that are of one kind. It does not look inside functions.
func nodes[N ast.Node](s *source, pkg string) iter.Seq2[*file, N] {
	return func(yield func(*file, N) bool) {
		for _, f := range s.files(pkg) {
			for _, decl := range f.Decls {
				candidates := []ast.Node{decl}
				if group, ok := decl.(*ast.GenDecl); ok {
					for _, spec := range group.Specs {
						if t, ok := spec.(*ast.TypeSpec); ok && t.Doc == nil {
							t.Doc = group.Doc
						}
						candidates = append(candidates, spec)
					}
				}
				for _, candidate := range candidates {
					if node, ok := candidate.(N); ok && !yield(f, node) {
						return
					}
				}
			}
		}
	}
}

// resolve returns the package and the name of Name or pkg.Name.
func (f *file) resolve(expr ast.Expr) (pkg, name string) {
	qualifier, name, qualified := strings.Cut(types.ExprString(expr), ".")
	if !qualified {
		return f.pkg, qualifier
	}
	return f.imported(qualifier), name
}

func (f *file) imported(name string) string {
	for _, spec := range f.Imports {
		pkg := strings.Trim(spec.Path.Value, `"`)
		if spec.Name.String() == name || spec.Name == nil && path.Base(pkg) == name {
			return pkg
		}
	}
	return ""
}

var docLink = regexp.MustCompile(`\[\*?\w+\.`)

// comment copies a doc comment, with its links led to the public names.
func (f *file) comment(doc *ast.CommentGroup) (text string) {
	for line := range strings.Lines(doc.Text()) {
		text += "// " + line
	}
	text = docLink.ReplaceAllStringFunc(text, func(link string) string {
		if qualifier := strings.Trim(link, "[*."); qualifier == "runtime" || isInternal(f.imported(qualifier)) {
			return strings.TrimSuffix(link, qualifier+".")
		}
		return link
	})
	return strings.ReplaceAll(text, "[Service.", "[Store.")
}

// operation is a feature's method that a variable of package wire declares.
type operation struct {
	*ast.FuncDecl
	file     *file
	variable string
	// request is nil if the method takes none.
	request *ast.Field
	reply   ast.Expr
}

var declaration = regexp.MustCompile(`^declare(?:Bare)?\(\(\*(\w+)\.Service\)\.(\w+),`)

func (s *source) operations() (operations []operation) {
	for f, variable := range nodes[*ast.ValueSpec](s, wirePackage) {
		for i, value := range variable.Values {
			if match := declaration.FindStringSubmatch(types.ExprString(value)); match != nil {
				operations = append(operations, s.method(f.imported(match[1]), match[2], variable.Names[i].Name)...)
			}
		}
	}
	return operations
}

// method returns the one operation, or else none.
func (s *source) method(pkg, name, variable string) []operation {
	for f, method := range nodes[*ast.FuncDecl](s, pkg) {
		if method.Name.Name != name || method.Recv == nil || types.ExprString(method.Recv.List[0].Type) != "*Service" {
			continue
		}
		parameters := method.Type.Params.List
		if method.Type.Results.NumFields() != 2 || len(parameters) == 2 && len(parameters[1].Names) != 1 {
			break
		}
		op := operation{FuncDecl: method, file: f, variable: variable, reply: method.Type.Results.List[0].Type}
		if len(parameters) == 2 {
			op.request = parameters[1]
		}
		return []operation{op}
	}
	s.failf("wire.%s needs func (s *Service) %s(ctx context.Context, request R) (T, error) in the package %q", variable, name, pkg)
	return nil
}

// declaredType is a feature's type, with the blocks of its constants.
type declaredType struct {
	*ast.TypeSpec
	file      *file
	constants []*ast.GenDecl
}

// publicTypes returns, by name, the features' types that need an alias: those that an
// operation reaches, or an alias that package runtime has by hand.
func (s *source) publicTypes(operations []operation) []declaredType {
	reached := map[string]declaredType{}
	for _, op := range operations {
		s.reach(reached, op.file, op.Type)
	}
	for f, alias := range nodes[*ast.TypeSpec](s, runtimePackage) {
		if alias.Assign.IsValid() && alias.Name.IsExported() {
			s.reach(reached, f, alias.Type)
		}
	}
	for _, byHand := range nodes[*ast.TypeSpec](s, runtimePackage) {
		delete(reached, byHand.Name.Name)
	}
	return slices.SortedFunc(maps.Values(reached), func(a, b declaredType) int { return strings.Compare(a.Name.Name, b.Name.Name) })
}

// reach adds the features' types that a node names, and those of their exported fields.
func (s *source) reach(reached map[string]declaredType, in *file, node ast.Node) {
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			for _, field := range node.Fields.List {
				if len(field.Names) == 0 || field.Names[0].IsExported() {
					s.reach(reached, in, field.Type)
				}
			}
		case *ast.Field:
			s.reach(reached, in, node.Type)
		case *ast.Ident, *ast.SelectorExpr:
			if pkg, name := in.resolve(node.(ast.Expr)); isInternal(pkg) && ast.IsExported(name) {
				s.reachNamed(reached, pkg, name)
			}
		default:
			return true
		}
		return false
	})
}

func (s *source) reachNamed(reached map[string]declaredType, pkg, name string) {
	if first, ok := reached[name]; ok {
		if first.file.pkg != pkg {
			s.failf("%s.%s and %s.%[2]s would both be runtime.%[2]s: rename one", path.Base(first.file.pkg), name, path.Base(pkg))
		}
		return
	}
	for f, spec := range nodes[*ast.TypeSpec](s, pkg) {
		if spec.Name.Name == name {
			reached[name] = declaredType{spec, f, s.constants(pkg, name)}
			s.reach(reached, f, spec.Type)
		}
	}
}

// constants returns the blocks that begin with a constant of a type.
func (s *source) constants(pkg, typeName string) (blocks []*ast.GenDecl) {
	for _, block := range nodes[*ast.GenDecl](s, pkg) {
		if block.Tok != token.CONST || len(block.Specs) == 0 {
			continue
		}
		if first, ok := block.Specs[0].(*ast.ValueSpec).Type.(*ast.Ident); ok && first.Name == typeName {
			blocks = append(blocks, block)
		}
	}
	return blocks
}
