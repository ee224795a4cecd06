package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	defaultPartitions    = 8
	defaultReplicas      = 3
	defaultCompactWithin = 24 * time.Hour
)

// settings is what the log needs to know of its topic's configuration.
type settings struct {
	compactWithin time.Duration
	messageBytes  int64
	// warnings name what is amiss but loses nothing.
	warnings []string
}

func (l *Log) createTopic(ctx context.Context, brokers int) error {
	if l.options.MustExist {
		return fmt.Errorf("the topic %s was %w: check its name", l.client.Address(), log.ErrNotFound)
	}
	replicas := cmp.Or(l.options.Replicas, min(brokers, defaultReplicas))
	withinMs := strconv.FormatInt(max(l.options.CompactWithin.Milliseconds(), 1), 10)
	l.options.Logger.Info("creating the log's topic", "topic", l.client.Address().Topic, "partitions", l.options.Partitions, "replicas", replicas)
	values := map[string]string{
		"cleanup.policy": "compact", "retention.ms": "-1", "retention.bytes": "-1",
		"max.compaction.lag.ms": withinMs, "min.compaction.lag.ms": "0", "segment.ms": withinMs,
		"min.insync.replicas": strconv.Itoa(min(replicas, 2)), "unclean.leader.election.enable": "false",
	}
	var err error
	for _, limit := range []int{messageBytes, cappedMessageBytes, minMessageBytes} {
		values["max.message.bytes"] = strconv.Itoa(limit)
		if err = l.client.Create(ctx, l.options.Partitions, replicas, values); !broker.RefusesSettings(err) {
			break
		}
	}
	return err
}

// checkSettings refuses a topic that would lose history, or could not store or erase an event.
func (l *Log) checkSettings(ctx context.Context, replicas int) (*settings, error) {
	values, err := l.client.Settings(ctx)
	if err != nil {
		return nil, err
	}
	// A broker that does not report a setting is taken not to have it.
	number := func(name string, absent int64) int64 {
		if n, err := strconv.ParseInt(values[name], 10, 64); err == nil {
			return n
		}
		return absent
	}
	var faults, fixes []string
	demand := func(ok bool, name string, want any, harm string) {
		if !ok {
			faults, fixes = append(faults, fmt.Sprintf("%s=%s %s", name, values[name], harm)), append(fixes, fmt.Sprintf("%s=%v", name, want))
		}
	}
	lagMs := number("max.compaction.lag.ms", l.options.CompactWithin.Milliseconds())
	limit := number("max.message.bytes", messageBytes)
	demand(values["cleanup.policy"] == "compact", "cleanup.policy", "compact", "lets history expire")
	demand(values["unclean.leader.election.enable"] != "true", "unclean.leader.election.enable", false, "can lose acknowledged events")
	demand(replicas < 3 || number("min.insync.replicas", 2) >= 2, "min.insync.replicas", 2, "acknowledges what only one broker has")
	demand(limit >= minMessageBytes, "max.message.bytes", messageBytes, fmt.Sprintf("is under the %d that an erasure may need", minMessageBytes))
	demand(lagMs < math.MaxInt64/int64(time.Millisecond), "max.compaction.lag.ms", l.options.CompactWithin.Milliseconds(), "may keep forgotten events for ever")
	if address := l.client.Address(); len(faults) > 0 {
		return nil, refusal{fmt.Errorf("topic %s cannot hold the log: %s; fix it with: kafka-configs.sh --bootstrap-server %s --alter --topic %[1]s --add-config %[4]s",
			address.Topic, strings.Join(faults, "; "), address.Brokers[0], strings.Join(fixes, ","))}
	}
	return &settings{compactWithin: time.Duration(lagMs) * time.Millisecond, messageBytes: limit}, nil
}

// inspect checks the topic's settings and its partition count, and reports what is amiss.
func (l *Log) inspect(ctx context.Context) error {
	metadata, err := l.client.Metadata(ctx)
	if err != nil {
		return err
	}
	found, err := l.checkSettings(ctx, metadata.Replicas)
	if _, refused := errors.AsType[refusal](err); refused {
		last := l.settings.Load()
		found = &settings{compactWithin: last.compactWithin, messageBytes: last.messageBytes, warnings: []string{err.Error()}}
	} else if err != nil {
		return err
	}
	// Partitions cannot be taken away again, so a refusal would leave no way out.
	if metadata.Partitions != l.Partitions() {
		found.warnings = append(found.warnings, fmt.Sprintf("the partition count of topic %s has changed from %d to %d: tenants stay in the first %[2]d, and the rest are unused",
			l.client.Address().Topic, l.Partitions(), metadata.Partitions))
	}
	if before := l.settings.Swap(found); len(found.warnings) > len(before.warnings) {
		l.options.Logger.Warn(strings.Join(found.warnings, "; "))
	}
	return nil
}
