// Package protobuf turns Protobuf records into plain JSON, by the writer's .proto
// file, and describes that JSON. It does no I/O of its own.
//
// It may import package logical, and the Protobuf libraries.
package protobuf

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// File is a compiled .proto file. It is safe for concurrent use.
type File struct {
	descriptor protoreflect.FileDescriptor
	// spellsEntries means that the file declares its maps' entries as messages, so they have indexes.
	spellsEntries bool
}

// Parse compiles a file from its text, or from its descriptor in base64, which is how some
// serialisers register one. read returns an import in either form, or [fs.ErrNotExist].
func Parse(ctx context.Context, name, text string, read func(path string) (string, error)) (*File, error) {
	root, err := load(name, text)
	if err != nil {
		return nil, err
	}
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(func(path string) (protocompile.SearchResult, error) {
		if path == name {
			return root, nil
		}
		text, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			text, err = builtin(path)
		}
		if err != nil {
			return protocompile.SearchResult{}, err
		}
		return load(path, text)
	}))}
	files, err := compiler.Compile(ctx, name)
	if err != nil {
		return nil, err
	}
	if files[0].Messages().Len() == 0 {
		return nil, errors.New("it declares no message")
	}
	// The compiler takes a descriptor on trust, and a malformed one would panic when a record is read.
	set := &descriptorpb.FileDescriptorSet{File: withImports(files[0], map[string]bool{})}
	checked, err := protodesc.NewFiles(set)
	if err != nil {
		return nil, err
	}
	descriptor, err := checked.FindFileByPath(name)
	return &File{descriptor: descriptor, spellsEntries: root.Proto != nil}, err
}

func withImports(file protoreflect.FileDescriptor, seen map[string]bool) []*descriptorpb.FileDescriptorProto {
	if seen[file.Path()] {
		return nil
	}
	seen[file.Path()] = true
	files := []*descriptorpb.FileDescriptorProto{protoutil.ProtoFromFileDescriptor(file)}
	for i := range file.Imports().Len() {
		files = append(files, withImports(file.Imports().Get(i).FileDescriptor, seen)...)
	}
	return files
}

func load(path, text string) (result protocompile.SearchResult, _ error) {
	// Source has spaces and semicolons, so it is never base64.
	if data, err := base64.StdEncoding.DecodeString(text); err == nil {
		result.Proto = new(descriptorpb.FileDescriptorProto)
		err := proto.Unmarshal(data, result.Proto)
		result.Proto.Name = &path
		nameFields(result.Proto.GetMessageType())
		return result, err
	}
	if !strings.Contains(text, "map_entry") {
		return protocompile.SearchResult{Source: strings.NewReader(text)}, nil
	}
	// A registry prints a descriptor's maps with the option map_entry, which a compiler refuses in source.
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(path, strings.NewReader(text), handler)
	if err != nil {
		return result, err
	}
	parsed, err := parser.ResultFromAST(tree, false, handler)
	if err != nil {
		return result, err
	}
	markEntries(parsed.FileDescriptorProto().GetMessageType())
	return protocompile.SearchResult{Proto: parsed.FileDescriptorProto()}, nil
}

// nameFields gives each field the JSON name that the compiler wants, and that generated code leaves out.
func nameFields(messages []*descriptorpb.DescriptorProto) {
	for _, m := range messages {
		nameFields(m.GetNestedType())
		for _, f := range m.GetField() {
			f.JsonName = f.Name
		}
	}
}

func markEntries(messages []*descriptorpb.DescriptorProto) {
	for _, m := range messages {
		markEntries(m.GetNestedType())
		options := m.GetOptions().GetUninterpretedOption()
		i := slices.IndexFunc(options, func(o *descriptorpb.UninterpretedOption) bool { return o.GetName()[0].GetNamePart() == "map_entry" })
		if i >= 0 {
			m.Options.MapEntry = new(options[i].GetIdentifierValue() == "true")
			m.Options.UninterpretedOption = slices.Delete(options, i, i+1)
		}
	}
}

var errIndexes = errors.New("its message indexes name no message of the schema")

// CutIndexes reads the path to a message that stands before a record: a count and that
// many indexes, where a count of 0 means the first message.
func (f *File) CutIndexes(data []byte) (_ Message, rest []byte, _ error) {
	count, size := binary.Varint(data)
	if size <= 0 || count < 0 {
		return Message{}, nil, errIndexes
	}
	data = data[size:]
	message, among := f.descriptor.Messages().Get(0), f.descriptor.Messages()
	for range count {
		index, size := binary.Varint(data)
		if message = f.nth(among, index); size <= 0 || message == nil {
			return Message{}, nil, errIndexes
		}
		data, among = data[size:], message.Messages()
	}
	return Message{message}, data, nil
}

func (f *File) nth(messages protoreflect.MessageDescriptors, index int64) protoreflect.MessageDescriptor {
	for i := range messages.Len() {
		if m := messages.Get(i); f.spellsEntries || !m.IsMapEntry() {
			if index == 0 {
				return m
			}
			index--
		}
	}
	return nil
}

// ErrNoMessage means that a file has no message of a name.
var ErrNoMessage = errors.New("it has no message")

// Message returns the message of a name, with or without its package. "" is the first.
func (f *File) Message(name string) (Message, error) {
	all := withNested(f.descriptor.Messages())
	var names []string
	for _, m := range all {
		short := strings.TrimPrefix(string(m.FullName()), string(f.descriptor.Package())+".")
		if name == "" || name == short || name == string(m.FullName()) {
			return Message{m}, nil
		}
		names = append(names, short)
	}
	return Message{}, fmt.Errorf("%w %q, only %s", ErrNoMessage, name, strings.Join(names, ", "))
}

func withNested(messages protoreflect.MessageDescriptors) (all []protoreflect.MessageDescriptor) {
	for i := range messages.Len() {
		if m := messages.Get(i); !m.IsMapEntry() {
			all = append(append(all, m), withNested(m.Messages())...)
		}
	}
	return all
}
