package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime"
)

func init() { register("", newContract) }

func newContract(*app) *cobra.Command {
	return &cobra.Command{
		Use:     "contract",
		Short:   "Test plugins against what writers really emit",
		GroupID: groupPlugins,
	}
}

// topicFlags say which topics to sample.
type topicFlags struct {
	urls    []string
	records int
}

func (t *topicFlags) add(flags *pflag.FlagSet, usage string) {
	flags.StringArrayVar(&t.urls, "source", nil, usage)
	flags.Var(atLeast(1, &t.records), "records", "pick the sample from a topic's newest `N` records (default 10000)")
}

func (t *topicFlags) requests() (requests []runtime.SampleRequest, _ error) {
	if t.records > 0 && len(t.urls) == 0 {
		return nil, usagef("--records needs --source")
	}
	sources, err := parseSources(t.urls...)
	for _, source := range sources {
		requests = append(requests, runtime.SampleRequest{Source: source, Limit: t.records})
	}
	return requests, err
}
