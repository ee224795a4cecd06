package registrytest

import (
	_ "embed"
	"encoding/json"
)

//go:embed testdata/recording.json
var recorded []byte

// Recording is what testdata/record.py registered and wrote.
type Recording struct {
	Schemas []Schema          `json:"schemas"`
	Records map[string]Record `json:"records"`
}

// Record is what the serialisers made of one key and value.
type Record struct {
	Key     []byte            `json:"key"`
	Value   []byte            `json:"value"`
	Headers map[string][]byte `json:"headers,omitempty"`
}

// Recorded returns the recording.
func Recorded() (r Recording) {
	if err := json.Unmarshal(recorded, &r); err != nil {
		panic(err)
	}
	return r
}

// Registry returns a new registry that holds the recording's schemas, under the same ids.
func (r Recording) Registry() *Registry {
	registry := new(Registry)
	for _, s := range r.Schemas {
		registry.Register(s)
	}
	return registry
}
