// Package codec reads records by the schema that their writer registered, in Avro,
// Protobuf or JSON Schema, and says what JSON they become. It does no I/O of its own.
//
// It may import its own packages, and the schema package.
package codec

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/internal/codec/avro"
	"github.com/memrt/memrt/runtime/internal/codec/protobuf"
	"github.com/memrt/memrt/runtime/internal/schema"
)

// The languages of schemas, as a registry names them.
const (
	Avro       = "AVRO"
	Protobuf   = "PROTOBUF"
	JSONSchema = "JSON"
)

// Definition is a schema as it is written.
type Definition struct {
	Language, Text string
	// References holds the text of each schema that it refers to, at any depth, by the name that it is known by.
	References map[string]string
	// Name is what a .proto file is called in a message.
	Name string
	// Import, if set, returns a .proto file that the references lack, or [fs.ErrNotExist].
	Import func(path string) (string, error)
}

// ErrNoMessage means that a .proto file has no message of a name.
var ErrNoMessage = protobuf.ErrNoMessage

// Codec is a compiled schema. It is safe for concurrent use.
type Codec interface {
	// Decode returns a record as compact JSON, and the name of its message if it is Protobuf. header is what
	// follows the schema's id in a header, and is nil if the id stood before the data. An error quotes none of the data.
	Decode(header, data []byte) (document []byte, message string, _ error)
	// Describe returns the JSON Schema of that JSON. A Protobuf record is the message of that name, or else the first.
	Describe(message string) (*schema.Schema, error)
}

// Compile checks a definition.
func Compile(ctx context.Context, d Definition) (Codec, error) {
	switch d.Language {
	case Avro:
		var references []string
		for _, name := range slices.Sorted(maps.Keys(d.References)) {
			references = append(references, d.References[name])
		}
		parsed, err := avro.Parse(d.Text, references...)
		return avroCodec{parsed}, err
	case Protobuf:
		file, err := protobuf.Parse(ctx, cmp.Or(d.Name, "the schema"), d.Text, d.read)
		return protobufCodec{file}, err
	case JSONSchema:
		return jsonCodec(d), nil
	default:
		return nil, fmt.Errorf("its type is %.40q, and not %s, %s or %s", d.Language, Avro, Protobuf, JSONSchema)
	}
}

func (d *Definition) read(path string) (string, error) {
	if text, ok := d.References[path]; ok {
		return text, nil
	} else if d.Import != nil {
		return d.Import(path)
	}
	return "", fs.ErrNotExist
}

// buffer has room for the JSON of a usual record.
func buffer(data []byte) []byte { return make([]byte, 0, 128+min(4*len(data), len(data)+2048)) }

func described(description any) (*schema.Schema, error) {
	document, err := json.Marshal(description)
	if err != nil {
		return nil, err
	}
	return schema.Bundle(document, nil)
}

type avroCodec struct{ schema *avro.Schema }

func (c avroCodec) Decode(_, data []byte) ([]byte, string, error) {
	document, err := c.schema.AppendJSON(buffer(data), data)
	return document, "", err
}

func (c avroCodec) Describe(string) (*schema.Schema, error) { return described(c.schema.Describe()) }

type protobufCodec struct{ file *protobuf.File }

func (c protobufCodec) Decode(header, data []byte) (_ []byte, _ string, err error) {
	var message protobuf.Message
	if header != nil {
		message, _, err = c.file.CutIndexes(header)
	} else {
		message, data, err = c.file.CutIndexes(data)
	}
	if err != nil {
		return nil, "", err
	}
	document, err := message.AppendJSON(buffer(data), data)
	return document, message.Name(), err
}

func (c protobufCodec) Describe(name string) (*schema.Schema, error) {
	message, err := c.file.Message(name)
	if err != nil {
		return nil, err
	}
	return described(message.Describe())
}

// jsonCodec needs its schema only to describe it. A record that breaks it is still read as it was written.
type jsonCodec Definition

func (jsonCodec) Decode(_, data []byte) ([]byte, string, error) {
	compact, err := jsontext.AppendFormat(make([]byte, 0, len(data)), data, jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, "", errors.New("it is not valid JSON")
	}
	return compact, "", nil
}

func (c jsonCodec) Describe(string) (*schema.Schema, error) {
	return schema.Bundle([]byte(c.Text), c.References)
}
