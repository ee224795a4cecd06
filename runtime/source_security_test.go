package runtime_test

import (
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func TestSourceWithTLSAndSASL(t *testing.T) {
	const password = "correct-horse"
	certified := httptest.NewTLSServer(nil) // It has a certificate for loopback.
	certified.Close()
	b := brokertest.StartFake(t, kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "memrt", password),
		kfake.TLS(&tls.Config{Certificates: certified.TLS.Certificates}))
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))(t)
	for name, value := range map[string]string{"CA_FILE": authority, "SASL": "scram-sha-512", "USERNAME": "memrt", "PASSWORD": password} {
		t.Setenv("MEMRT_SOURCE_"+name, value)
	}
	parse := func() runtime.SourceOptions {
		return must(runtime.ParseSources("kafka://" + b.Addr + "/secured?name=in&type=tick"))(t)[0]
	}
	client := must(broker.New(broker.Config{Address: parse().Address, Security: parse().Security}))(t)
	defer client.Close()
	must(0, client.Create(t.Context(), 1, 1, nil))(t)
	(&feed{client, t, b}).put(0, numbered(0, 3)...)
	follow := func(o *runtime.Options) { o.Sources = []runtime.SourceOptions{parse()} }
	open(t, follow).wantAdmitted(numbered(0, 3)...)

	t.Setenv("MEMRT_SOURCE_PASSWORD", password+"2")
	if status := open(t, follow).syncSource(); status.Status != runtime.Unavailable || strings.Contains(status.Error, password) {
		t.Errorf("with a wrong password, the source is %+v", status)
	}
}
