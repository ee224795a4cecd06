// Package registrytest is a small schema registry for tests, which speaks as much of Confluent's
// API as confluent-kafka's client and memrt use. It checks no schema and no compatibility.
// It also holds a recording of what that client's serialisers registered and wrote.
//
// It may import only the standard library.
package registrytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Schema is one version of a subject.
type Schema struct {
	Subject    string      `json:"subject"`
	Version    int         `json:"version"`
	ID         int         `json:"id"`
	GUID       string      `json:"guid"`
	Type       string      `json:"schemaType,omitempty"`
	Text       string      `json:"schema"`
	References []Reference `json:"references,omitempty"`
}

// Reference is a schema that another uses.
type Reference struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	Version int    `json:"version"`
}

// Registry is an [http.Handler]. Its zero value is empty.
type Registry struct {
	mu      sync.Mutex
	schemas []Schema
}

// Schemas returns all that has been registered, in order.
func (r *Registry) Schemas() []Schema {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.schemas)
}

// Register gives a schema its version and its ids, unless its subject has it already.
func (r *Registry) Register(s Schema) Schema {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.Type == "AVRO" {
		s.Type = "" // The default, which a registry leaves out.
	}
	s.Version, s.ID = 1, len(r.schemas)+1
	for _, known := range r.schemas {
		if known.Subject == s.Subject && known.sameAs(s) {
			return known
		} else if known.Subject == s.Subject {
			s.Version++
		}
	}
	s.GUID = fmt.Sprintf("0a1b2c3d-0000-4000-8000-%012x", s.ID)
	r.schemas = append(r.schemas, s)
	return s
}

func (s Schema) sameAs(other Schema) bool {
	return s.Text == other.Text && (len(s.References)+len(other.References) == 0 || reflect.DeepEqual(s.References, other.References))
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	mux := http.NewServeMux()
	handle := func(pattern string, missing int, answer func(*http.Request, Schema) any) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			var sent Schema
			_ = json.NewDecoder(request.Body).Decode(&sent) // A GET has none.
			sent.Subject = request.PathValue("subject")
			body := answer(request, sent)
			w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
			if body == nil {
				w.WriteHeader(http.StatusNotFound)
				body = map[string]any{"error_code": missing, "message": "not found"}
			}
			_ = json.NewEncoder(w).Encode(body) // The client has gone.
		})
	}
	handle("/", http.StatusNotFound, func(*http.Request, Schema) any { return nil })
	handle("POST /subjects/{subject}/versions", 0, func(_ *http.Request, sent Schema) any { return r.Register(sent) })
	handle("POST /subjects/{subject}", 40403, func(_ *http.Request, sent Schema) any {
		return r.find(func(s Schema) bool { return s.Subject == sent.Subject && s.sameAs(sent) })
	})
	handle("GET /schemas/ids/{id}", 40403, func(request *http.Request, _ Schema) any {
		return r.find(func(s Schema) bool { return strconv.Itoa(s.ID) == request.PathValue("id") })
	})
	handle("GET /schemas/guids/{guid}", 40403, func(request *http.Request, _ Schema) any {
		return r.find(func(s Schema) bool { return strings.EqualFold(s.GUID, request.PathValue("guid")) })
	})
	handle("GET /subjects/{subject}/versions/{version}", 40402, func(request *http.Request, sent Schema) any {
		version := request.PathValue("version")
		return r.find(func(s Schema) bool {
			return s.Subject == sent.Subject && (version == "latest" || version == strconv.Itoa(s.Version))
		})
	})
	handle("GET /subjects/{subject}/versions", 40401, func(_ *http.Request, sent Schema) any { return r.versions(sent.Subject) })
	mux.ServeHTTP(w, request)
}

// find returns the newest match, or nil.
func (r *Registry) find(match func(Schema) bool) any {
	for _, s := range slices.Backward(r.Schemas()) {
		if match(s) {
			return s
		}
	}
	return nil
}

func (r *Registry) versions(subject string) any {
	var versions []int
	for _, s := range r.Schemas() {
		if s.Subject == subject {
			versions = append(versions, s.Version)
		}
	}
	if versions == nil {
		return nil
	}
	return versions
}
