package server_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/server"
)

// scrapeEverything returns the metrics of a daemon in a group, with a source and a sink.
func scrapeEverything(t *testing.T) (page string) {
	b := brokertest.Start(t)
	store, err := runtime.Open(t.Context(), runtime.Options{
		InMemory: true, Kafka: &runtime.KafkaOptions{Address: b.Topic(t), Partitions: 1}, Cluster: &runtime.ClusterOptions{},
		Sources: []runtime.SourceOptions{{Address: b.Create(t, 1, nil).Address()}},
		Sinks:   []runtime.SinkOptions{{Address: b.Topic(t), Plugin: "facts", Table: "events"}},
	})
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	url := "http://" + serve(t, store, server.Config{Listen: "127.0.0.1:0"}).Address()
	get := func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+path, nil)
		check(t, err)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check(t, err)
		return string(body)
	}
	get("/healthz")
	brokertest.Eventually(t, func() error {
		page = get("/metrics")
		if !regexp.MustCompile(`\nmemrt_sink_owned\S+ 1\n`).MatchString(page) {
			return fmt.Errorf("the daemon does not own its sink:\n%s", page)
		}
		return nil
	})
	return page
}

func TestKafkaAlertRulesFitTheMetrics(t *testing.T) {
	page := scrapeEverything(t)
	rules, err := os.ReadFile("../../packaging/alerts.yaml")
	check(t, err)
	metricName, labelName := regexp.MustCompile(`memrt_\w+`), regexp.MustCompile(`\$labels\.(\w+)|\{(\w+)=`)
	for _, rule := range strings.Split(string(rules), "- alert: ")[1:] {
		alert, _, _ := strings.Cut(rule, "\n")
		for _, name := range metricName.FindAllString(rule, -1) {
			series := regexp.MustCompile(`\n` + name + `[{ ].*`).FindString(page)
			if series == "" {
				t.Errorf("%s reads %s, which the daemon does not export", alert, name)
			}
			if isCounter := strings.Contains(page, "# TYPE "+name+" counter"); isCounter != regexp.MustCompile(`(rate|increase)\(`+name).MatchString(rule) {
				t.Errorf("%s must take the rate of %s if, and only if, it is a counter", alert, name)
			}
			for _, found := range labelName.FindAllStringSubmatch(rule, -1) {
				// Prometheus adds the instance.
				if label := found[1] + found[2]; label != "instance" && !strings.Contains(series, label+`="`) {
					t.Errorf("%s needs the label %s, which is not in %s", alert, label, series)
				}
			}
		}
	}
	for _, found := range regexp.MustCompile(`# TYPE (memrt_\w+_(up|dead_letters|drift|halted|lag_\w+s)) `).FindAllStringSubmatch(page, -1) {
		// No count of records suits every topic, so the rule is on memrt_source_behind.
		if name := found[1]; !strings.Contains(string(rules), name+" ") && name != "memrt_source_lag_records" {
			t.Errorf("no rule reads %s", name)
		}
	}
}
