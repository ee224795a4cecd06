package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/kafka"
)

func newCopy(a *app) *cobra.Command {
	var to, from string
	var topic runtime.KafkaOptions
	cmd := &cobra.Command{
		Use:   "copy",
		Short: "Copy a local store to Kafka, or back",
		Long: `Copy every tenant's events and the whole setup, with their ids, offsets and
times. The source is left as it is, so stop its writers first. A copy to a topic
can be repeated, to resume it or to add what is new.`,
		Example: `  memrt copy --data ~/memory --to kafka://broker:9092/memory
  memrt copy --from kafka://broker:9092/memory --data ~/new`,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if (to == "") == (from == "") || a.tenant != "" {
				return usagef("give one of --to and --from, and no --tenant")
			}
			if topic.Address, err = kafka.Parse(to + from); err != nil {
				return usagef("%v", err)
			}
			if topic.Security, err = kafka.SecurityFromEnv(kafka.EnvPrefix); err != nil {
				return err
			}
			cache, err := os.MkdirTemp("", "memrt-copy-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(cache)
			options := runtime.Options{Dir: cache, Kafka: &topic, Lazy: true, Logger: slog.New(notices{app: a})}
			var copied runtime.Copied
			if to != "" {
				copied, err = a.copyTo(cmd.Context(), options)
			} else if err = a.needDirectory(cmd); err == nil {
				copied, err = a.copyFrom(cmd.Context(), options)
			}
			if err != nil {
				return err
			}
			return a.print(copied, func(p *printer) { p.linef("Copied %s.", describeCopied(copied)) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&to, "to", "", "copy the store to the topic at `kafka://BROKERS/TOPIC`")
	flags.StringVar(&from, "from", "", "copy the topic at `kafka://BROKERS/TOPIC` to a data directory that holds no events")
	flags.Var(atLeast(1, &topic.Partitions), "partitions", "create the topic with `N` partitions (default 8)")
	flags.Var(atLeast(1, &topic.Replicas), "replicas", "create the topic with `N` replicas (default 3, or one on each broker if fewer)")
	return cmd
}

func (a *app) copyTo(ctx context.Context, topic runtime.Options) (runtime.Copied, error) {
	memory, err := a.existingMemory(ctx)
	if err != nil {
		return runtime.Copied{}, err
	}
	return runtime.Copy(ctx, memory, topic)
}

func (a *app) copyFrom(ctx context.Context, topic runtime.Options) (runtime.Copied, error) {
	topic.Kafka.MustExist = true
	source, err := runtime.Open(ctx, topic)
	if err != nil {
		return runtime.Copied{}, err
	}
	copied, err := runtime.Copy(ctx, source, runtime.Options{Dir: a.data})
	return copied, errors.Join(a.explainOwned(err), source.Close())
}
