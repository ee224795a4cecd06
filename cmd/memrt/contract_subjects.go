package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/kafka"
)

// subjectFlags name the subjects of a schema registry that a plugin is held to.
type subjectFlags struct {
	subjects          []string
	registry, message string
	fromVersion       int
}

func (f *subjectFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.subjects, "subject", nil, "hold the events of `TYPE=SUBJECT` to that subject's versions, in place of TOPIC-value; may be repeated")
	flags.Var(nonEmpty(&f.registry), "registry", "the `URL` of the subjects' registry, if no --source names one")
	flags.Var(nonEmpty(&f.message), "message", "the subjects' records are the Protobuf message `NAME`, and not the first")
	flags.Var(atLeast(1, &f.fromVersion), "from-version", "leave out a subject's versions before `N`")
}

// apply gives the subjects the registry and the mapping of the first topic that has a registry.
func (f *subjectFlags) apply(options *contracts.Options) (err error) {
	subject := runtime.Subject{Message: f.message}
	for _, topic := range options.Topics {
		if subject.Registry == nil && topic.Source.Registry != nil {
			subject.Registry, subject.Mapping = topic.Source.Registry, topic.Source.Mapping
		}
	}
	if f.registry != "" {
		if subject.Registry, err = kafka.RegistryFromEnv(f.registry, "MEMRT_SOURCE_REGISTRY_"); err != nil {
			return usagef("%v", err)
		}
	}
	switch {
	case len(f.subjects) == 0 && f.registry+f.message != "":
		return usagef("--registry and --message need --subject TYPE=SUBJECT. A source's registry goes in its URL, as registry=URL")
	case subject.Registry == nil && (len(f.subjects) > 0 || f.fromVersion > 0):
		return usagef("--subject and --from-version need --registry, or a --source with registry=URL")
	}
	for _, text := range f.subjects {
		eventType, name, _ := strings.Cut(text, "=")
		if eventType == "" || name == "" {
			return usagef("--subject takes TYPE=SUBJECT, such as order.placed=orders-value, not %q", text)
		}
		subject.EventTypes, subject.Name = []string{eventType}, name
		options.Subjects = append(options.Subjects, subject)
	}
	options.FromVersion = f.fromVersion
	return nil
}
