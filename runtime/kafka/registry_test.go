package kafka_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/kafka"
)

func TestRegistrySettingsAreRefusedUnquoted(t *testing.T) {
	for _, c := range []struct{ url, variables, want string }{
		{"https://me:hunter2@registry", "", "set R_USERNAME"},
		{"https://me:hunter2", "", "takes one URL"},
		{"https://registry?key=hunter2", "", "takes one URL"},
		{"https://a,https://b", "", "takes one URL"},
		{"registry:8081", "", "takes one URL"},
		{"http://registry", "TLS=true", "must begin with https"},
		{"http://registry", "PASSWORD=hunter2", "set both"},
		{"http://registry", "USERNAME=me PASSWORD=hunter2 OAUTH_CLIENT_ID=me", "not both"},
		{"http://registry", "OAUTH_CLIENT_ID=me OAUTH_CLIENT_SECRET=hunter2", "R_OAUTH_TOKEN_URL"},
	} {
		t.Run(c.want, func(t *testing.T) {
			for _, variable := range strings.Fields(c.variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv("R_"+name, value)
			}
			if _, err := kafka.RegistryFromEnv(c.url, "R_"); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%+v: %v", c, err)
			}
		})
	}
}

func TestRegistryIsSentTheTokenOfTheMoment(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	t.Setenv("R_OAUTH_TOKEN_FILE", file)
	t.Setenv("R_OAUTH_EXTENSIONS", "logicalCluster=lsrc-1,identityPoolId=pool-2")
	var registry *kafka.Registry
	for _, token := range []string{"first", "second"} {
		err := os.WriteFile(file, []byte(token+"\n"), 0o600)
		if registry == nil && err == nil {
			registry, err = kafka.RegistryFromEnv("https://registry/apis/ccompat/v7/", "R_")
		}
		if err != nil {
			t.Fatal(err)
		}
		r, err := registry.NewRequest(t.Context(), "schemas/ids/1")
		if err != nil || r.URL.Path != "/apis/ccompat/v7/schemas/ids/1" || r.Header.Get("Authorization") != "Bearer "+token ||
			r.Header.Get("Target-Sr-Cluster") != "lsrc-1" || r.Header.Get("Confluent-Identity-Pool-Id") != "pool-2" {
			t.Errorf("got %+v, %v", r, err)
		}
	}
}
