package runtime

import (
	"context"
	"encoding/json"

	"github.com/memrt/memrt/runtime/internal/recordfit"
	"github.com/memrt/memrt/sdk/abi"
)

// SchemaFile is a schema that a writer proposes for a topic's values, in Avro, Protobuf or JSON Schema.
type SchemaFile = recordfit.SchemaFile

// PayloadSchemas returns the JSON Schema of the payload, for each type of event that the records
// become, as [Store.Impact] takes them.
func PayloadSchemas(ctx context.Context, file SchemaFile) (map[string]json.RawMessage, error) {
	return recordfit.PayloadSchemas(ctx, file)
}

// CheckSchemaFiles says which of some plugins the records would break, with no store and no
// broker. A file whose events none of the plugins reads is an error.
func CheckSchemaFiles(ctx context.Context, files []SchemaFile, manifests []*abi.Manifest) (Impact, error) {
	return recordfit.CheckSchemaFiles(ctx, files, manifests)
}

// Subject is the versions of a topic's schema in a registry.
type Subject = recordfit.Subject

// SubjectFit is how a plugin fits a subject.
type SubjectFit = recordfit.SubjectFit

// Misfit is one way in which a plugin does not fit some versions of a subject.
type Misfit = recordfit.Misfit

// TopicSubjects returns the subject TOPIC-value of a source with a registry, with the types that a
// sample of its records become. There is one for each Protobuf message among those.
func TopicSubjects(ctx context.Context, request SampleRequest) ([]Subject, error) {
	return recordfit.TopicSubjects(ctx, request)
}

// CheckSubject holds a plugin to every version of a subject. It fails with [ErrNotFound] if the
// registry has no such subject, and with [ErrInvalid] if that does not describe a payload.
func CheckSubject(ctx context.Context, manifest *abi.Manifest, subject Subject) (SubjectFit, error) {
	return recordfit.CheckSubject(ctx, manifest, subject)
}
