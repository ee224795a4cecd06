package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
)

// OAuth says how to authenticate with [OAuthBearer].
type OAuth struct {
	// Token returns an access token that is valid now. It is called for each new connection,
	// and again before a connection's token expires. It must be safe for concurrent use.
	Token func(context.Context) (Secret, error)
	// Extensions are sent with the token, such as Confluent Cloud's logicalCluster.
	Extensions map[string]string
}

// ErrRefused means that a token endpoint does not accept the client's credentials or scope.
var ErrRefused = errors.New("refused")

// These are the forms of RFC 7628, in which a control character would start another field.
var (
	tokenForm     = regexp.MustCompile(`^[A-Za-z0-9._~+/-]+=*$`)
	extensionForm = regexp.MustCompile(`^[A-Za-z]+=[ -~]+$`)
)

func oauthFromEnv(prefix string) (o OAuth, err error) {
	if o.Extensions, err = extensionsFromEnv(prefix + "EXTENSIONS"); err != nil {
		return o, err
	}
	secret, err := secretFromEnv(prefix + "CLIENT_SECRET")
	if err != nil {
		return o, err
	}
	file, endpoint, id, scope := os.Getenv(prefix+"TOKEN_FILE"), os.Getenv(prefix+"TOKEN_URL"), os.Getenv(prefix+"CLIENT_ID"), os.Getenv(prefix+"SCOPE")
	switch {
	case file != "" && endpoint+id+secret+scope != "":
		return o, fmt.Errorf("set %sTOKEN_FILE, or %[1]sTOKEN_URL with a client's credentials, not both", prefix)
	case file != "":
		o.Token = func(context.Context) (Secret, error) { return readToken(prefix+"TOKEN_FILE", file) }
		_, err = readToken(prefix+"TOKEN_FILE", file)
		return o, err
	case endpoint == "" || id == "" || secret == "":
		return o, fmt.Errorf("%s needs %sTOKEN_FILE, or else %[2]sTOKEN_URL, %[2]sCLIENT_ID and %[2]sCLIENT_SECRET", OAuthBearer, prefix)
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil {
		return o, fmt.Errorf("%sTOKEN_URL must be a URL such as https://login.example.com/oauth2/token, with no user or password", prefix)
	}
	o.Token = newTokenEndpoint(u, id, secret, strings.Fields(scope)).token
	return o, nil
}

func extensionsFromEnv(variable string) (map[string]string, error) {
	text := os.Getenv(variable)
	if text == "" {
		return nil, nil
	}
	extensions := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		pair = strings.TrimSpace(pair)
		name, value, _ := strings.Cut(pair, "=")
		if !extensionForm.MatchString(pair) || name == "auth" {
			return nil, fmt.Errorf("%s must have the form NAME=VALUE[,NAME=VALUE...], where a name is letters and is not auth", variable)
		}
		extensions[name] = value
	}
	return extensions, nil
}

func readToken(variable, path string) (Secret, error) {
	text, err := readNamed(variable, path)
	if err != nil {
		return Secret{}, err
	}
	token := strings.TrimSpace(string(text))
	if !tokenForm.MatchString(token) {
		return Secret{}, fmt.Errorf("the file that %s names must hold an access token and nothing else: no JSON, quotes or \"Bearer\"", variable)
	}
	return NewSecret(token), nil
}
