package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// extensionHeaders carry the extensions of a token that Confluent Cloud's registry asks for.
var extensionHeaders = map[string]string{"logicalCluster": "Target-Sr-Cluster", "identityPoolId": "Confluent-Identity-Pool-Id"}

// Registry says how to reach a Confluent-compatible schema registry.
type Registry struct {
	// URL has no credentials, so it may be shown.
	URL string
	TLS *tls.Config // nil to trust the system's authorities
	// Username and Password are for basic authentication, as an API key and its secret are.
	Username string
	Password Secret
	OAuth    OAuth // in place of those two
}

// RegistryFromEnv returns the registry at a URL, with the variables whose names are prefix and one of:
//
//	CA_FILE, CERT_FILE, KEY_FILE       as for [SecurityFromEnv]
//	USERNAME, PASSWORD, PASSWORD_FILE  for basic authentication
//	OAUTH_TOKEN_FILE and the rest      for a bearer token, as for [SecurityFromEnv]
func RegistryFromEnv(address, prefix string) (_ *Registry, err error) {
	if strings.Contains(address, "@") {
		return nil, fmt.Errorf("a registry's URL takes no credentials: set %sUSERNAME and %[1]sPASSWORD instead", prefix)
	}
	r := &Registry{URL: address, Username: os.Getenv(prefix + "USERNAME")}
	if r.TLS, err = tlsFromEnv(prefix); err != nil {
		return nil, err
	}
	password, err := secretFromEnv(prefix + "PASSWORD")
	if err != nil {
		return nil, err
	}
	r.Password = NewSecret(password)
	switch bearer := os.Getenv(prefix+"OAUTH_TOKEN_FILE")+os.Getenv(prefix+"OAUTH_TOKEN_URL")+os.Getenv(prefix+"OAUTH_CLIENT_ID") != ""; {
	case (r.Username == "") != (password == ""):
		return nil, fmt.Errorf("set both %sUSERNAME, and %[1]sPASSWORD or %[1]sPASSWORD_FILE", prefix)
	case bearer && r.Username != "":
		return nil, fmt.Errorf("set %sUSERNAME or the %[1]sOAUTH_ variables, not both", prefix)
	case bearer:
		if r.OAuth, err = oauthFromEnv(prefix + "OAUTH_"); err != nil {
			return nil, err
		}
	}
	return r, r.Check()
}

// Check says what is wrong with the settings, and repeats none of them.
func (r *Registry) Check() error {
	u, err := url.Parse(r.URL)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(r.URL, "@?#,"):
		return errors.New("a registry takes one URL, such as https://registry.example.com:8081, with no user, password or query")
	case r.TLS != nil && u.Scheme != "https":
		return errors.New("the registry has settings for TLS, so its URL must begin with https://")
	}
	for name := range r.OAuth.Extensions {
		if extensionHeaders[name] == "" {
			return errors.New("the only OAuth extensions that a registry takes are logicalCluster and identityPoolId")
		}
	}
	return nil
}

// NewRequest returns a GET of a path below the URL, with the credentials.
func (r *Registry) NewRequest(ctx context.Context, path string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(r.URL, "/")+"/"+path, nil)
	if err != nil {
		return nil, err
	}
	if r.Username != "" {
		request.SetBasicAuth(r.Username, r.Password.Reveal())
	}
	if r.OAuth.Token != nil {
		token, err := r.OAuth.Token(ctx)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token.Reveal())
		for name, value := range r.OAuth.Extensions {
			request.Header.Set(extensionHeaders[name], value)
		}
	}
	return request, nil
}
