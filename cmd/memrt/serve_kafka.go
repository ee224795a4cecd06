package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/listener"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/kafka"
	"github.com/memrt/memrt/runtime/owner"
)

func serveLog(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	var options runtime.KafkaOptions
	// A string, since the error for a bad flag would quote a password given in it by mistake.
	address := flags.String("log", "", "keep the log in Kafka, at `kafka://BROKERS/TOPIC`; the MEMRT_KAFKA_* variables set TLS and SASL")
	flags.StringVar((*string)(&options.Compression), "log-compression", "", "write the log with this `CODEC`: none, gzip, snappy, lz4 or zstd (default none)")
	flags.Var(duration(&options.Timeout), "log-timeout", "fail an append that Kafka has not taken within this `DURATION` (default 15s)")
	flags.IntVar(&options.Partitions, "log-partitions", 0, "create the log's topic with `N` partitions (default 8)")
	flags.IntVar(&options.Replicas, "log-replicas", 0, "create the log's topic with `N` replicas (default 3, or one on each broker if fewer)")
	flags.Var(duration(&options.CompactWithin), "log-compact-within", "create the log's topic so that it drops forgotten events within this `DURATION` (default 24h)")
	return func(config *owner.ServeConfig) (err error) {
		if !flags.Changed("log") {
			for _, name := range []string{"log-compression", "log-timeout", "log-partitions", "log-replicas", "log-compact-within"} {
				if flags.Changed(name) {
					return usagef("--%s needs --log", name)
				}
			}
			return nil
		}
		if options.Address, err = kafka.Parse(*address); err != nil {
			return usagef("--log: %v", err)
		}
		options.Security, err = kafka.SecurityFromEnv(kafka.EnvPrefix)
		config.Store.Kafka = &options
		return err
	}
}

func serveCluster(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	options := runtime.ClusterOptions{Standbys: 1}
	flags.Var(nonEmpty(&options.Advertise), "advertise", "with --log, tell the other daemons to reach this one at `URL` (default: where it listens)")
	flags.Var(nonEmpty(&options.Group), "group", "with --log, share the partitions in the consumer group of this `NAME` (default memrt-TOPIC)")
	flags.Var(atLeast(0, &options.Standbys), "standbys", "with --log, keep each partition warm on `N` daemons beside its owner (default 1)")
	flags.Var(duration(&options.Timeout), "group-timeout", "with --log, take over from a daemon that is silent for this `DURATION` (default 10s)")
	return func(config *owner.ServeConfig) (err error) {
		if config.Store.Kafka == nil {
			for _, name := range []string{"advertise", "group", "standbys", "group-timeout"} {
				if flags.Changed(name) {
					return usagef("--%s needs --log, since daemons share only a log in Kafka", name)
				}
			}
			return nil
		}
		if options.Advertise == "" {
			options.Advertise, config.Listen, err = listener.URL(config.Listen, config.TLS != nil)
		}
		options.Advertise, config.Store.Cluster = strings.TrimSuffix(options.Advertise, "/"), &options
		return err
	}
}

func serveSources(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	texts := flags.StringArray("source", nil, "admit the records of the topic at `kafka://BROKERS/TOPIC[?MAPPING]`; may be repeated; see 'memrt source try --help'")
	return func(config *owner.ServeConfig) (err error) {
		config.Store.Sources, err = parseSources(*texts...)
		return err
	}
}

func serveSinks(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	texts := flags.StringArray("sink", nil, "keep a compacted topic equal to a table, as in `kafka://BROKERS/TOPIC?plugin=P&table=T`; may be repeated")
	return func(config *owner.ServeConfig) error {
		for _, text := range *texts {
			sink, err := runtime.ParseSink(text)
			if err != nil {
				return usagef("--sink: %v", err)
			}
			config.Store.Sinks = append(config.Store.Sinks, sink)
		}
		return nil
	}
}
