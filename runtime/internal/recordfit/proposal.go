package recordfit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/sdk/abi"
)

// languages go by a file's extension. Any other file is JSON Schema.
var languages = map[string]string{".avsc": codec.Avro, ".proto": codec.Protobuf}

// SchemaFile is a schema that a writer proposes for a topic's values.
type SchemaFile struct {
	// EventType is the type of the records' events. For one of Debezium's envelopes it is the table.
	EventType string
	// Path ends in .avsc for Avro and .proto for Protobuf. Any other is JSON Schema.
	Path string
	Text []byte
	// Message is the records' Protobuf message. The default is the file's first.
	Message string
	// References are the files of the schemas that it refers to, or folders that hold them.
	// A .proto file's imports are also looked for beside it, and in the working directory.
	References []string
	// Mapping is the query of the source's URL, where that moves or adds to the payload.
	Mapping string
}

// IsJSONSchema reports whether the file is neither Avro nor Protobuf.
func (f *SchemaFile) IsJSONSchema() bool { return languageOf(f.Path) == codec.JSONSchema }

func languageOf(path string) string {
	if language := languages[strings.ToLower(filepath.Ext(path))]; language != "" {
		return language
	}
	return codec.JSONSchema
}

// PayloadSchemas returns the JSON Schema of the payload, for each type of event that the records become.
func PayloadSchemas(ctx context.Context, file SchemaFile) (map[string]json.RawMessage, error) {
	p, err := file.payloads(ctx)
	if err != nil {
		return nil, err
	}
	schemas := map[string]json.RawMessage{}
	for _, eventType := range p.types {
		schemas[eventType] = p.schema.Source
	}
	return schemas, nil
}

// CheckSchemaFiles says which of some plugins the records would break. A file whose
// events none of them reads is an error, since a mistyped type would pass any check.
func CheckSchemaFiles(ctx context.Context, files []SchemaFile, manifests []*abi.Manifest) (plugins.Impact, error) {
	impact := plugins.Impact{Checked: []string{}, Breaks: []plugins.Break{}}
	for _, file := range files {
		p, err := file.payloads(ctx)
		if err != nil {
			return impact, err
		}
		before := len(impact.Checked)
		for _, manifest := range manifests {
			if err := p.addImpact(&impact, manifest); err != nil {
				return impact, err
			}
		}
		if len(impact.Checked) == before {
			return impact, fault.Invalid("none of these plugins reads %s: they read %s", strings.Join(p.types, " or "), strings.Join(typesRead(manifests), ", "))
		}
	}
	slices.Sort(impact.Checked)
	impact.Checked = slices.Compact(impact.Checked)
	return impact, nil
}

func (p *payloads) addImpact(impact *plugins.Impact, manifest *abi.Manifest) error {
	binder, err := binderOf(manifest)
	if err != nil {
		return err
	}
	misfits, reads, err := p.misfits(binder)
	if reads {
		impact.Checked = append(impact.Checked, manifest.Name)
	}
	for _, m := range misfits {
		if !m.doubtful {
			impact.Breaks = append(impact.Breaks, m.Break)
		}
	}
	return err
}

func typesRead(manifests []*abi.Manifest) (types []string) {
	for _, manifest := range manifests {
		for _, read := range manifest.Reads {
			types = append(types, read.EventType)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func (f *SchemaFile) payloads(ctx context.Context) (payloads, error) {
	settings, err := sources.ParseMapping(f.Mapping)
	if err != nil {
		return payloads{}, fault.Invalid("%w", err)
	}
	mapping, err := newMapping(settings, f.EventType)
	if err != nil {
		return payloads{}, fault.Invalid("%w", err)
	}
	definition, err := f.definition()
	if err != nil {
		return payloads{}, err
	}
	records, err := codec.Compile(ctx, definition)
	if err != nil {
		return payloads{}, fault.Invalid("%s: %w", f.Path, err)
	}
	p, err := payloadsOf(records, f.Message, mapping, []string{f.EventType})
	if err != nil {
		return p, fault.Invalid("%s: %w", f.Path, err)
	}
	return p, nil
}

func (f *SchemaFile) definition() (codec.Definition, error) {
	d := codec.Definition{Language: languageOf(f.Path), Text: string(f.Text), Name: filepath.Base(f.Path), References: map[string]string{}}
	folders := []string{filepath.Dir(f.Path), "."}
	for _, reference := range f.References {
		info, err := os.Stat(reference)
		switch {
		case err != nil:
		case d.Language == codec.Protobuf && info.IsDir():
			folders = append(folders, reference)
		case d.Language == codec.Protobuf:
			folders = append(folders, filepath.Dir(reference))
		default:
			err = f.addReferences(d.References, reference, info.IsDir())
		}
		if err != nil {
			return d, err
		}
	}
	d.Import = func(path string) (string, error) { return readImport(folders, path) }
	return d, nil
}

// addReferences reads a file, or those of a folder that are of the schema's own kind.
func (f *SchemaFile) addReferences(references map[string]string, path string, isFolder bool) error {
	paths := []string{path}
	if isFolder {
		entries, err := os.ReadDir(path)
		if err != nil {
			return err
		}
		paths = nil
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == filepath.Ext(f.Path) && entry.Name() != filepath.Base(f.Path) {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, path := range paths {
		text, err := usertext.ReadFile(path)
		if err != nil {
			return err
		}
		references[filepath.Base(path)] = string(text)
	}
	return nil
}

func readImport(folders []string, path string) (string, error) {
	if !fs.ValidPath(path) {
		return "", fmt.Errorf("the import %q is not a path below a folder", path)
	}
	for _, folder := range folders {
		if text, err := usertext.ReadFile(filepath.Join(folder, path)); !errors.Is(err, fs.ErrNotExist) {
			return string(text), err
		}
	}
	return "", fs.ErrNotExist
}
