package kafka

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"kafka://a/t":                 "kafka://a:9092/t",
		"kafka://a:1,[::1],b.c/T_.-9": "kafka://a:1,[::1]:9092,b.c:9092/T_.-9",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("%s gave %s, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"", "a:1/t", "kafka://a", "kafka:///t", "kafka://a,/t", "kafka://a:0/t", "kafka://a/t/u", "kafka://a/..", "kafka://a b/t",
		"kafka://me:hunter2@a/t", "kafka://a/t?password=hunter2", "kafka://me:hunter2/t", "kafka://a/" + strings.Repeat("t", 250),
	} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave the error %v", text, err)
		}
	}
}

func TestSecurityFromEnvNamesWhatIsWrong(t *testing.T) {
	for settings, want := range map[string]string{
		"USERNAME=me PASSWORD=hunter2":                           "set X_SASL to",
		"SASL=plain USERNAME=me":                                 "needs X_USERNAME, and X_PASSWORD",
		"PASSWORD=hunter2 PASSWORD_FILE=hunter2":                 "not both",
		"PASSWORD_FILE=hunter2":                                  "X_PASSWORD_FILE names",
		"SASL=oauthbearer OAUTH_CLIENT_SECRET=hunter2":           "needs X_OAUTH_TOKEN_FILE, or else",
		"SASL=oauthbearer PASSWORD=hunter2":                      "takes no X_USERNAME",
		"SASL=oauthbearer OAUTH_TOKEN_FILE=hunter2":              "X_OAUTH_TOKEN_FILE names",
		"SASL=oauthbearer OAUTH_TOKEN_FILE=f OAUTH_CLIENT_ID=me": "credentials, not both",
		"SASL=oauthbearer OAUTH_EXTENSIONS=auth=hunter2":         "NAME=VALUE",
		"OAUTH_TOKEN_FILE=f":                                     "need X_SASL=oauthbearer",
		"SASL=oauthbearer OAUTH_TOKEN_URL=https://me:hunter2@a OAUTH_CLIENT_ID=me OAUTH_CLIENT_SECRET=s": "must be a URL",
		"CERT_FILE=hunter2":        "X_KEY_FILE",
		"CA_FILE=kafka_test.go":    "no PEM certificate",
		"TLS=false CA_FILE=ca.pem": "X_TLS must be",
	} {
		t.Run(want, func(t *testing.T) {
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv("X_"+name, value)
			}
			if _, err := SecurityFromEnv("X_"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got the error %v", err)
			}
		})
	}
}

func TestASecretIsNeverShown(t *testing.T) {
	s := Security{Password: NewSecret("hunter2")}
	encoded, _ := json.Marshal(s.Password) //nolint:staticcheck // That it has nothing to encode is the point.
	if shown := fmt.Sprintf("%v %+v %#v %s", s, s, s, encoded); strings.Contains(shown, "hunter2") || s.Password.Reveal() != "hunter2" {
		t.Fatal(shown)
	}
}
