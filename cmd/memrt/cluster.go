package main

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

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
			options.Advertise, err = ownURL(config, flags.Changed("tls-cert"))
		}
		options.Advertise, config.Store.Cluster = strings.TrimSuffix(options.Advertise, "/"), &options
		return err
	}
}

// ownURL returns where the daemon will listen. The group is told before it does,
// so a port of 0 is picked here.
func ownURL(config *owner.ServeConfig, secure bool) (string, error) {
	host, port, err := net.SplitHostPort(config.Listen)
	if err != nil {
		return "", err
	}
	if port == "0" {
		probe, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", fmt.Errorf("pick a port: %w", err)
		}
		defer probe.Close()
		port = strconv.Itoa(probe.Addr().(*net.TCPAddr).Port)
		config.Listen = net.JoinHostPort(host, port)
	}
	if ip, _ := netip.ParseAddr(host); host == "" || ip.IsUnspecified() {
		if host, err = os.Hostname(); err != nil {
			return "", fmt.Errorf("find this machine's name: %w; give --advertise", err)
		}
	}
	if secure {
		return "https://" + net.JoinHostPort(host, port), nil
	}
	return "http://" + net.JoinHostPort(host, port), nil
}

func clusterRows(status runtime.Status) [][]any {
	c := status.Cluster
	if c == nil {
		return nil
	}
	rows := [][]any{{dim("Group"), c.Group + ": " + cmp.Or(c.Reason, fmt.Sprintf("%s in generation %d", count(len(c.Daemons), "daemon"), c.Generation))}}
	for _, d := range c.Daemons {
		line := cmp.Or(d.Address, "(no address)")
		if d.Self {
			line += ", which answered,"
		}
		line += " owns " + partitions(d.Owns) + " and stands by for " + partitions(d.Standby)
		if d.Self && len(c.Warming) > 0 {
			line += "; it is catching up on " + partitions(c.Warming)
		}
		rows = append(rows, []any{dim("Daemon"), line})
	}
	return rows
}

func partitions(numbers []int) string {
	if len(numbers) == 0 {
		return "none"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
