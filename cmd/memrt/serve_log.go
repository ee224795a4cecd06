package main

import (
	"fmt"

	"github.com/spf13/pflag"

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

func logRows(status runtime.Status) [][]any {
	log := status.Log
	if log == nil {
		return nil
	}
	rows := [][]any{{dim("Topic"), fmt.Sprintf("%s, with %d of %d partitions mirrored here", log.Topic, len(log.Mirrored), log.Partitions)}}
	for _, p := range log.Mirrored {
		state := fmt.Sprintf("lag %d, at offset %d", p.Lag, p.End-p.Lag)
		if p.Erasures > 0 {
			state += fmt.Sprintf("; erasures awaiting compaction: %d", p.Erasures)
		}
		if p.Foreign > 0 {
			state += fmt.Sprintf("; other producers' records ignored: %d", p.Foreign)
		}
		if p.Reason != "" {
			state += "; " + p.Reason
		}
		rows = append(rows, []any{dim(fmt.Sprint("Partition ", p.Partition)), state})
	}
	for _, warning := range log.Warnings {
		rows = append(rows, []any{dim("Warning"), warning})
	}
	return rows
}
