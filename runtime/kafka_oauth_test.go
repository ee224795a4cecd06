package runtime_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

const tokenLife = 5 * time.Second

// accessToken is an unsigned JWT, whose expiry the broker enforces.
func accessToken() string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"sub":"memrt","exp":%.3f}`, float64(time.Now().Add(tokenLife).UnixMilli())/1000)
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "."
}

func TestKafkaTokensExpireUnderLiveConnections(t *testing.T) {
	secured := brokertest.FreeAddr(t)
	b := brokertest.StartOwn(t, fmt.Sprintf(`
listeners=$LISTENER,$CONTROLLER,SASL_PLAINTEXT://%[1]s
advertised.listeners=$LISTENER,SASL_PLAINTEXT://%[1]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
connections.max.reauth.ms=3600000
sasl.enabled.mechanisms=OAUTHBEARER
listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";
`, secured))
	through := func(topic kafka.Address) kafka.Address {
		return kafka.Address{Brokers: []string{secured}, Topic: topic.Topic}
	}
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, secret, _ := r.BasicAuth(); secret != "correct-horse" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": %.0f}`, accessToken(), tokenLife.Seconds())
	}))
	t.Cleanup(endpoint.Close)
	for name, value := range map[string]string{"SASL": "oauthbearer", "OAUTH_TOKEN_URL": endpoint.URL, "OAUTH_CLIENT_ID": "memrt", "OAUTH_CLIENT_SECRET": "correct-horse"} {
		t.Setenv("MEMRT_KAFKA_"+name, value)
		t.Setenv("MEMRT_SINK_"+name, value)
	}
	tokenFile := filepath.Join(t.TempDir(), "token")
	renewFile := func() {
		must(0, os.WriteFile(tokenFile+".new", []byte(accessToken()+"\n"), 0o600))(t)
		must(0, os.Rename(tokenFile+".new", tokenFile))(t)
	}
	renewFile()
	t.Setenv("MEMRT_SOURCE_SASL", "oauthbearer")
	t.Setenv("MEMRT_SOURCE_OAUTH_TOKEN_FILE", tokenFile)

	in := &feed{b.Create(t, 1, nil), t, &b.Broker}
	out := newOutlet(t, &b.Broker, nil)
	renewFile()
	warnings := must(os.Create(filepath.Join(t.TempDir(), "warnings")))(t)
	t.Cleanup(func() { _ = warnings.Close() })
	s := openStock(t, daemonOf(through(b.Topic(t)), "a"), func(o *runtime.Options) {
		o.Kafka.Partitions, o.Kafka.Security = 1, must(kafka.SecurityFromEnv(kafka.EnvPrefix))(t)
		o.Sources = must(runtime.ParseSources(through(in.Address()).String() + "?type=ordered&entity=orders"))(t)
		o.Sinks = []runtime.SinkOptions{must(runtime.ParseSink(through(out.Address()).String() + "?plugin=stock&table=rows"))(t)}
		o.Logger = slog.New(slog.NewTextHandler(warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))
	})
	sent := 0
	step := func() {
		renewFile()
		in.put(0, numbered(sent, sent+1)...)
		s.Add(event.Event{Type: "test.put", EntityID: "c", Payload: []byte(`{"key":"k","text":"t"}`)})
		sent++
		time.Sleep(50 * time.Millisecond)
	}
	eventually(t, "records flow in and out", func() bool {
		step()
		return len(s.byEntity()["orders"]) > 0 && len(out.poll()) > 0
	})
	atStart := must(os.ReadFile(warnings.Name()))(t)
	for began := time.Now(); time.Since(began) < 2*tokenLife; {
		step()
	}
	if warned := bytes.TrimPrefix(must(os.ReadFile(warnings.Name()))(t), atStart); len(warned) > 0 {
		t.Errorf("while tokens were renewed:\n%s", warned)
	}

	// The broker does end a session whose token is not renewed.
	brokertest.Eventually(t, func() error {
		if source := must(s.Sources(t.Context()))(t)[0]; source.Status == runtime.OK || !strings.Contains(fmt.Sprint(source), "invalid_token") {
			return fmt.Errorf("with an expired token, the source is %+v", source)
		}
		return nil
	})
	eventually(t, "it resumes with a new one", func() bool {
		step()
		return must(s.Sources(t.Context()))(t)[0].Status == runtime.OK
	})
	eventually(t, "it has every record", func() bool {
		renewFile()
		return len(s.byEntity()["orders"]) == sent
	})
	if stored := len(s.byEntity()["c"]); stored != sent {
		t.Errorf("%d events were appended, and %d are stored", sent, stored)
	}
	out.becomes(map[string]string{"k": fmt.Sprintf(`{"by":"entities","puts":%d,"text":"t"}`, sent)})

	t.Setenv("MEMRT_KAFKA_OAUTH_CLIENT_SECRET", "wrong-horse")
	_, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Kafka: &runtime.KafkaOptions{
		Address: s.options.Kafka.Address, Security: must(kafka.SecurityFromEnv(kafka.EnvPrefix))(t),
	}})
	if text := fmt.Sprint(err); !strings.Contains(text, "refused the client with 401") || strings.Contains(text, "horse") {
		t.Errorf("with a wrong secret: %v", err)
	}
}
