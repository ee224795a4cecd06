package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/memrt/memrt/internal/usertext"
)

// EnvPrefix starts the names of the variables that secure the connection to the log's brokers.
const EnvPrefix = "MEMRT_KAFKA_"

// Mechanism is a way to authenticate with SASL.
type Mechanism string

// The mechanisms.
const (
	Plain       Mechanism = "plain"
	ScramSHA256 Mechanism = "scram-sha-256"
	ScramSHA512 Mechanism = "scram-sha-512"
	OAuthBearer Mechanism = "oauthbearer"
)

// Security says how to connect to brokers. The zero value is plain TCP with no authentication.
type Security struct {
	TLS       *tls.Config // nil for none; with Certificates for mutual TLS
	Mechanism Mechanism   // empty for no SASL
	Username  string
	Password  Secret
	OAuth     OAuth // for OAuthBearer, in place of those two
}

// Secret is text that no formatting, logging or encoding shows.
type Secret struct{ reveal func() string }

// NewSecret hides text.
func NewSecret(text string) Secret { return Secret{func() string { return text }} }

// Reveal returns the text.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

// SecurityFromEnv reads the variables whose names are prefix and one of:
//
//	TLS                      true, to use TLS; any of the next three implies it
//	CA_FILE                  PEM certificates to trust in place of the system's
//	CERT_FILE, KEY_FILE      a client certificate and its key, for mutual TLS
//	SASL                     plain, scram-sha-256, scram-sha-512 or oauthbearer
//	USERNAME
//	PASSWORD, PASSWORD_FILE  one of the two
//
// In place of the last two lines, oauthbearer takes:
//
//	OAUTH_TOKEN_FILE         an access token, which is read again whenever one is needed; or else
//	OAUTH_TOKEN_URL          the endpoint that gives tokens for a client's credentials
//	OAUTH_CLIENT_ID
//	OAUTH_CLIENT_SECRET      or OAUTH_CLIENT_SECRET_FILE
//	OAUTH_SCOPE              optional, with spaces between several
//	OAUTH_EXTENSIONS         optional with either: NAME=VALUE[,NAME=VALUE...]
func SecurityFromEnv(prefix string) (Security, error) {
	config, err := tlsFromEnv(prefix)
	if err != nil {
		return Security{}, err
	}
	password, err := secretFromEnv(prefix + "PASSWORD")
	if err != nil {
		return Security{}, err
	}
	s := Security{
		TLS: config, Mechanism: Mechanism(strings.ToLower(os.Getenv(prefix + "SASL"))),
		Username: os.Getenv(prefix + "USERNAME"), Password: NewSecret(password),
	}
	switch {
	case s.Mechanism == OAuthBearer && s.Username+password != "":
		return Security{}, fmt.Errorf("%s takes no %sUSERNAME or %[2]sPASSWORD: set %[2]sOAUTH_CLIENT_ID and %[2]sOAUTH_CLIENT_SECRET", OAuthBearer, prefix)
	case s.Mechanism == OAuthBearer:
		if s.OAuth, err = oauthFromEnv(prefix + "OAUTH_"); err != nil {
			return Security{}, err
		}
	case os.Getenv(prefix+"OAUTH_TOKEN_FILE")+os.Getenv(prefix+"OAUTH_TOKEN_URL") != "":
		return Security{}, fmt.Errorf("the %sOAUTH_ variables need %[1]sSASL=%s", prefix, OAuthBearer)
	case s.Mechanism == "" && s.Username == "" && password == "":
	case s.Mechanism != Plain && s.Mechanism != ScramSHA256 && s.Mechanism != ScramSHA512:
		return Security{}, fmt.Errorf("set %sSASL to %s, %s, %s or %s", prefix, Plain, ScramSHA256, ScramSHA512, OAuthBearer)
	case s.Username == "" || password == "":
		return Security{}, fmt.Errorf("%sSASL needs %[1]sUSERNAME, and %[1]sPASSWORD or %[1]sPASSWORD_FILE", prefix)
	}
	return s, nil
}

// secretFromEnv reads a variable, or else the file that the one with _FILE after it names.
func secretFromEnv(variable string) (string, error) {
	secret, path := os.Getenv(variable), os.Getenv(variable+"_FILE")
	switch {
	case path == "":
		return secret, nil
	case secret != "":
		return "", fmt.Errorf("set %s or %[1]s_FILE, not both", variable)
	}
	text, err := readNamed(variable+"_FILE", path)
	return strings.TrimRight(string(text), "\r\n"), err
}

func tlsFromEnv(prefix string) (*tls.Config, error) {
	trusts := os.Getenv(prefix+"CA_FILE") != ""
	mutual := os.Getenv(prefix+"CERT_FILE") != "" || os.Getenv(prefix+"KEY_FILE") != ""
	wanted := trusts || mutual
	if text := os.Getenv(prefix + "TLS"); text != "" {
		on, err := strconv.ParseBool(text)
		if err != nil || wanted && !on {
			return nil, fmt.Errorf("%sTLS must be true or false, and true when a certificate is named", prefix)
		}
		wanted = on
	}
	if !wanted {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if trusts {
		pem, err := readNamed(prefix+"CA_FILE", os.Getenv(prefix+"CA_FILE"))
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%sCA_FILE names a file with no PEM certificate", prefix)
		}
	}
	if mutual {
		pair, err := tls.LoadX509KeyPair(os.Getenv(prefix+"CERT_FILE"), os.Getenv(prefix+"KEY_FILE"))
		if err != nil {
			return nil, fmt.Errorf("%sCERT_FILE and %[1]sKEY_FILE must name a PEM certificate and its key: %w", prefix, withoutPath(err))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func readNamed(variable, path string) ([]byte, error) {
	data, err := usertext.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the file that %s names: %w", variable, withoutPath(err))
	}
	return data, nil
}

// withoutPath keeps a secret that was given in place of its file's name out of the error.
func withoutPath(err error) error {
	if path, ok := errors.AsType[*os.PathError](err); ok {
		return path.Err
	}
	return err
}
