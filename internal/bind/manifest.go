package bind

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// MaxManifestBytes bounds a manifest.
const MaxManifestBytes = 1 << 20

// Names go into routes, directory names and metric labels, so they are plain,
// and a plugin's is lower case for the sake of file systems that fold case.
var (
	pluginName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	queryName  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,63}$`)
	version    = regexp.MustCompile(`^[!-~]{1,64}$`)
)

// CheckName says whether a plugin may have this name.
func CheckName(name string) error {
	if !pluginName.MatchString(name) {
		return fmt.Errorf("%.80q is not a plugin name: use up to 64 lower-case letters, digits, - and _, starting with a letter", name)
	}
	return nil
}

// New checks a manifest's JSON and compiles its declarations.
func New(manifest []byte) (*Binder, error) {
	m, err := parseManifest(manifest)
	if err != nil {
		return nil, err
	}
	b := &Binder{Manifest: m, Texts: Texts{}, declared: map[string]*Read{}, arguments: map[string]*shape{}}
	for _, declared := range m.Reads {
		if err := b.addRead(declared); err != nil {
			return nil, fmt.Errorf("%s reads %.200q: %w", m.Name, declared.EventType, err)
		}
	}
	slices.SortFunc(b.wildcards, func(x, y *Read) int { return len(y.EventType) - len(x.EventType) })
	for i := range m.Queries {
		if err := b.addQuery(&m.Queries[i]); err != nil {
			return nil, fmt.Errorf("%s answers %.80q: %w", m.Name, m.Queries[i].Name, err)
		}
	}
	if err := b.addTables(); err != nil {
		return nil, err
	}
	for _, role := range m.Roles {
		if err := b.checkRole(role); err != nil {
			return nil, fmt.Errorf("%s cannot hold the role %.80q: %w", m.Name, role, err)
		}
	}
	return b, nil
}

func parseManifest(data []byte) (*abi.Manifest, error) {
	if len(data) > MaxManifestBytes {
		return nil, fmt.Errorf("the manifest is %d bytes, past the limit of %d MiB", len(data), MaxManifestBytes>>20)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return nil, fmt.Errorf("the manifest is not JSON: %w", err)
	}
	if err := checkKeywords(compact.Bytes()); err != nil {
		return nil, err
	}
	m := new(abi.Manifest)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("the manifest is malformed: %w", err)
	}
	switch {
	case CheckName(m.Name) != nil:
		return nil, CheckName(m.Name)
	case !version.MatchString(m.Version):
		return nil, fmt.Errorf("%s has the version %.80q: use 1 to 64 ASCII characters with no space", m.Name, m.Version)
	case m.OnFault != "" && m.OnFault != abi.FaultSkip && m.OnFault != abi.FaultHalt:
		return nil, fmt.Errorf("%s has on_fault %.80q: it is %q or %q", m.Name, m.OnFault, abi.FaultSkip, abi.FaultHalt)
	case len(m.Reads) == 0:
		return nil, fmt.Errorf("%s reads no event type, so it could only ever answer nothing", m.Name)
	}
	return m, nil
}

func (b *Binder) addRead(declared abi.Read) error {
	prefix, wildcard := strings.CutSuffix(declared.EventType, "*")
	switch {
	case declared.EventType == "" || strings.Contains(prefix, "*"):
		return errors.New(`name an exact type, a prefix followed by "*", or "*"`)
	case b.declared[declared.EventType] != nil:
		return errors.New("it is declared twice")
	}
	var c compiler
	s, err := c.compile(declared.Schema, "", -1, 0)
	if err != nil {
		return err
	}
	if s.kind != abi.Object {
		return errors.New("its schema must be an object with payload, metadata, stamp or text")
	}
	r := &Read{Read: declared, Index: len(b.Reads), Wildcard: wildcard, Fields: c.fields, shape: s}
	for _, p := range s.properties {
		if err := checkPart(p); err != nil {
			return err
		}
		r.NeedsText = r.NeedsText || p.name == abi.PartText
	}
	r.watches = r.canLoseEvents()
	b.Reads = append(b.Reads, r)
	b.declared[r.EventType] = r
	if wildcard {
		b.wildcards = append(b.wildcards, r)
	}
	if len(r.Text) > 0 {
		return b.addText(r)
	}
	return nil
}

func checkPart(p property) error {
	switch p.name {
	case abi.PartText:
		if p.shape.kind != abi.String || len(p.shape.schema.Enum) > 0 {
			return errors.New("the text must be read as a plain string")
		}
	case abi.PartPayload, abi.PartMetadata, abi.PartStamp:
		if p.shape.kind != abi.JSON && p.shape.jsonType != "object" {
			return fmt.Errorf("the %s is an object, not %s", p.name, p.shape.expected())
		}
		if p.name == abi.PartStamp {
			return checkStamp(p.shape)
		}
	default:
		return fmt.Errorf("an event has payload, metadata, stamp and text, but no %.80q: the plugin may need a newer memrt", p.name)
	}
	return nil
}

func (b *Binder) addQuery(q *abi.Query) error {
	switch {
	case !queryName.MatchString(q.Name):
		return errors.New("a query's name is up to 64 letters, digits, dots, - and _, starting with a letter")
	case b.arguments[q.Name] != nil:
		return errors.New("it is declared twice")
	}
	s, err := (&compiler{closed: true}).compile(q.Arguments, "", -1, 0)
	if err != nil {
		return fmt.Errorf("arguments: %w", err)
	}
	if s.kind != abi.JSON && s.jsonType != "object" {
		return fmt.Errorf("its arguments must be an object, not %s", s.expected())
	}
	if _, err := NewChecker(q.Result); err != nil {
		return fmt.Errorf("result: %w", err)
	}
	b.arguments[q.Name] = s
	for _, example := range q.Examples {
		if _, err := b.QueryRequest(q.Name, example, nil); err != nil {
			return fmt.Errorf("example %.200s: %w", example, err)
		}
	}
	if q.Scoped && s.kind != abi.JSON && !slices.ContainsFunc(s.properties, func(p property) bool {
		return p.name == "projects" && p.shape.jsonType == "array" && p.shape.item != nil && p.shape.item.jsonType == "string"
	}) {
		return errors.New(`a scoped query takes "projects", a list of strings`)
	}
	if q.Arm {
		if _, err := b.QueryRequest(q.Name, []byte(`{"query":"a","limit":1}`), nil); err != nil || !q.Allow {
			return errors.New(`an arm takes "query" and "limit", needs no other argument, and honours the allow bitmap`)
		}
	}
	return nil
}
