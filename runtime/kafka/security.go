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
)

// Security says how to connect to brokers. The zero value is plain TCP with no authentication.
type Security struct {
	TLS       *tls.Config // nil for none; with Certificates for mutual TLS
	Mechanism Mechanism   // empty for no SASL
	Username  string
	Password  Secret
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
//	SASL                     plain, scram-sha-256 or scram-sha-512
//	USERNAME
//	PASSWORD, PASSWORD_FILE  one of the two
func SecurityFromEnv(prefix string) (Security, error) {
	config, err := tlsFromEnv(prefix)
	if err != nil {
		return Security{}, err
	}
	password := os.Getenv(prefix + "PASSWORD")
	if path := os.Getenv(prefix + "PASSWORD_FILE"); path != "" {
		if password != "" {
			return Security{}, fmt.Errorf("set %sPASSWORD or %[1]sPASSWORD_FILE, not both", prefix)
		}
		text, err := readNamed(prefix + "PASSWORD_FILE")
		if err != nil {
			return Security{}, err
		}
		password = strings.TrimRight(string(text), "\r\n")
	}
	s := Security{config, Mechanism(strings.ToLower(os.Getenv(prefix + "SASL"))), os.Getenv(prefix + "USERNAME"), NewSecret(password)}
	switch {
	case s.Mechanism == "" && s.Username == "" && password == "":
	case s.Mechanism != Plain && s.Mechanism != ScramSHA256 && s.Mechanism != ScramSHA512:
		return Security{}, fmt.Errorf("set %sSASL to %s, %s or %s", prefix, Plain, ScramSHA256, ScramSHA512)
	case s.Username == "" || password == "":
		return Security{}, fmt.Errorf("%sSASL needs %[1]sUSERNAME, and %[1]sPASSWORD or %[1]sPASSWORD_FILE", prefix)
	}
	return s, nil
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
		pem, err := readNamed(prefix + "CA_FILE")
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

func readNamed(variable string) ([]byte, error) {
	data, err := usertext.ReadFile(os.Getenv(variable))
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
