package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/runtime"
)

func newContract(a *app) *cobra.Command {
	return withChildren(&cobra.Command{Use: "contract", Short: "Test plugins against what writers really emit"},
		newContractTest(a), newContractRecord(a))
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

func newContractTest(a *app) *cobra.Command {
	var (
		options  contracts.Options
		topics   topicFlags
		subjects subjectFlags
		junit    string
		verbose  bool
	)
	cmd := &cobra.Command{
		Use:   "test FILE",
		Short: "Run a plugin on real events, and fail if it has drifted from their writers",
		Long: `Run a .wasm plugin on real events in the sandbox. It fails if the plugin reads a
field or a type that no writer sends, faults on an event, loses events without
a sign, or gives answers that could differ between replicas.

A source with registry=URL also holds it to every version of the topic's schema.

With no --events or --source, memrt's own writers make the events. To see them,
run 'memrt contract record --builtin'. No store is read or written.`,
		Example: `  memrt contract test orders.wasm
  memrt contract test orders.wasm --events testdata/orders.jsonl --junit report.xml
  memrt contract test orders.wasm --source 'kafka://localhost:9092/orders?mapping=orders.toml'
  memrt contract test orders.wasm --events orders.jsonl --registry http://localhost:8081 --subject order.placed=orders-value
  memrt contract test orders.wasm --golden testdata/answers.json --update`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Update && options.Golden == "" {
				return usagef("--update needs --golden FILE")
			}
			if options.Topics, err = topics.requests(); err != nil {
				return err
			}
			if err := subjects.apply(&options); err != nil {
				return err
			}
			module, err := a.readModule(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			report, err := interruptible(cmd.Context(), func() (*contracts.Report, error) { return contracts.Check(cmd.Context(), module, options) })
			if err != nil {
				return fmt.Errorf("cannot test %s: %w", args[0], err)
			}
			return a.reportContract(report, junit, verbose)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Events, "events", nil, "test on the events in `FILE`; may be repeated")
	topics.add(flags, "test on a sample of the topic at `kafka://BROKERS/TOPIC[?MAPPING]`; may be repeated")
	subjects.add(flags)
	flags.BoolVar(&options.Builtin, "builtin", false, "test on memrt's own writers as well as --events")
	flags.Var(question(&options.Examples), "example", "also ask `'QUERY JSON'`; may be repeated")
	flags.StringVar(&options.Golden, "golden", "", "compare the examples' answers with `FILE`")
	flags.BoolVar(&options.Update, "update", false, "write the --golden file instead")
	flags.StringVar(&junit, "junit", "", "also write a JUnit report to `FILE`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list every check and waiver, and the plugin's log")
	return cmd
}

// reportContract prints a report, and fails if the contract is broken.
func (a *app) reportContract(report *contracts.Report, junitPath string, verbose bool) error {
	if err := a.print(report, func(p *printer) { printContract(p, report, verbose) }); err != nil {
		return err
	}
	if junitPath != "" {
		var text bytes.Buffer
		if err := report.WriteJUnit(&text); err != nil {
			return err
		}
		if err := os.WriteFile(junitPath, text.Bytes(), 0o666); err != nil {
			return fmt.Errorf("cannot write the JUnit report: %w", err)
		}
	}
	return failIf(!report.OK)
}
