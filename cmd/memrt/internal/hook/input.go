package hook

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/capture"
)

const (
	maxInputBytes = 32 << 20
	// maxFieldFaults bounds what one event's fields cost.
	maxFieldFaults = 4
)

// input is one event of a host.
type input struct {
	host       *adapter
	event, cwd string
	fields     map[string]json.RawMessage
	mistyped   []string
	// rules say which of the files that an event points to may be read.
	rules Rules
}

// readInput returns the kind of fault if stdin is no event. named is the host that
// the command line gives, if any.
func readInput(stdin io.Reader, named string) (in input, fault string) {
	data, err := io.ReadAll(io.LimitReader(usertext.NewReader(stdin), maxInputBytes+1))
	if len(data) > maxInputBytes {
		_, _ = io.Copy(io.Discard, stdin) // A host may take a broken pipe for a failure.
		return in, faultTooLarge
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return in, faultEmpty
	}
	if err != nil || json.Unmarshal(data, &in.fields) != nil {
		return in, faultMalformed
	}
	in.event = in.text("hook_event_name")
	if in.event == "" {
		return in, faultMalformed
	}
	in.host = in.sender(named)
	in.cwd, _ = unixpath.Abs(cmp.Or(in.text("cwd"), in.workspace()))
	return in, ""
}

func (in *input) text(name string) (text string) {
	if raw, ok := in.fields[name]; ok && json.Unmarshal(raw, &text) != nil {
		in.mistyped = append(in.mistyped, name)
	}
	return text
}

func (in *input) has(name string) bool { return in.fields[name] != nil }

func (in *input) faults() (faults []capture.Fault) {
	for _, name := range in.mistyped {
		faults = append(faults, capture.Fault{Kind: faultType, Detail: name})
	}
	known := strings.Fields(in.host.fields)
	for _, name := range slices.Sorted(maps.Keys(in.fields)) {
		if len(known) > 0 && !slices.Contains(known, name) {
			faults = append(faults, capture.Fault{Kind: faultField, Detail: name})
		}
	}
	return faults[:min(len(faults), maxFieldFaults)]
}

// observation reports whether the event is one that memrt knows. The observation has
// no kind if the event holds nothing to keep.
func (in *input) observation() (o capture.Observation, place repository.Repository, known bool) {
	o = capture.Observation{Session: in.text("session_id"), Agent: in.host.name, Time: time.Now().UTC()}
	same, known := in.host.read(in, &o)
	if !known || o.Kind == "" {
		return o, place, known
	}
	place = repository.Holding(cmp.Or(in.workspace(), in.cwd))
	o.Root = place.Root
	if same == "" {
		same = fmt.Sprint(rand.Uint64(), rand.Uint64())
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", o.Session, in.event, same))
	o.ID = fmt.Sprintf("hook-%x", sum[:12])
	return o, place, true
}

// Answer writes context in the form that the host reads.
func (c *Call) Answer(stdout io.Writer, context string) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(c.host.answer(c.Event, context))
}
