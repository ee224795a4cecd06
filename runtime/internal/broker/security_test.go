package broker_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

const user, password = "memrt", "correct-horse"

// certify writes a self-signed certificate for loopback, and a file with both it and its key.
func certify(t *testing.T) (certFile, bothFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	certFile, bothFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "both.pem")
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	check(t, os.WriteFile(certFile, certPEM, 0o600))
	check(t, os.WriteFile(bothFile, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), certPEM...), 0o600))
	return certFile, bothFile
}

// secured starts a broker that demands a client certificate and SASL.
func secured(t *testing.T, certFile, bothFile string) (addr string) {
	if os.Getenv(brokertest.Variable) == "" {
		pair, err := tls.LoadX509KeyPair(certFile, bothFile)
		check(t, err)
		clients := x509.NewCertPool()
		clients.AddCert(pair.Leaf)
		return brokertest.StartFake(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", user, password),
			kfake.Superuser("SCRAM-SHA-256", user, password), kfake.Superuser("SCRAM-SHA-512", user, password),
			kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients})).Addr
	}
	addr = brokertest.FreeAddr(t)
	own := brokertest.StartOwn(t, fmt.Sprintf(`
listeners=$LISTENER,$CONTROLLER,SASL_SSL://%[1]s
advertised.listeners=$LISTENER,SASL_SSL://%[1]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=%[2]s
ssl.truststore.type=PEM
ssl.truststore.location=%[3]s
listener.name.sasl_ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[4]s="%[5]s";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`, addr, bothFile, certFile, user, password))
	salt := []byte("0123456789abcdef")
	salted256, _ := pbkdf2.Key(sha256.New, password, salt, 4096, sha256.Size)
	salted512, _ := pbkdf2.Key(sha512.New, password, salt, 4096, sha512.Size)
	admin := brokertest.Client(t, own.Topic(t))
	for mechanism, salted := range map[kafkago.ScramMechanism][]byte{kafkago.ScramMechanismSha256: salted256, kafkago.ScramMechanismSha512: salted512} {
		response, err := admin.API.AlterUserScramCredentials(t.Context(), &kafkago.AlterUserScramCredentialsRequest{
			Upsertions: []kafkago.UserScramCredentialsUpsertion{{Name: user, Mechanism: mechanism, Iterations: 4096, Salt: salt, SaltedPassword: salted}},
		})
		check(t, err)
		check(t, response.Results[0].Error)
	}
	return addr
}

func TestTLSAndSASL(t *testing.T) {
	certFile, bothFile := certify(t)
	otherCert, _ := certify(t)
	address := kafka.Address{Brokers: []string{secured(t, certFile, bothFile)}, Topic: "secured"}
	passwordFile := filepath.Join(t.TempDir(), "password")
	check(t, os.WriteFile(passwordFile, []byte(password+"\n"), 0o600))

	type env = map[string]string
	roundTrip := func(change env) error {
		variables := env{
			"CA_FILE": certFile, "CERT_FILE": certFile, "KEY_FILE": bothFile,
			"SASL": "plain", "USERNAME": user, "PASSWORD": password, "PASSWORD_FILE": "",
		}
		maps.Copy(variables, change)
		for name, value := range variables {
			t.Setenv(kafka.EnvPrefix+name, value)
		}
		security, err := kafka.SecurityFromEnv(kafka.EnvPrefix)
		check(t, err)
		client, err := broker.New(broker.Config{Address: address, Security: security})
		if err != nil {
			return err
		}
		defer client.Close()
		if _, err := client.Metadata(t.Context()); err != nil && !errors.Is(err, broker.ErrNoTopic) {
			return err
		}
		check(t, client.Create(t.Context(), 1, 1, nil))
		produced, err := client.Produce(t.Context(), 0, []broker.Record{{Value: []byte("v")}})
		if err != nil {
			return err
		}
		if fetched, err := client.Fetch(t.Context(), 0, produced.Offset, 0); err != nil || len(fetched.Records) != 1 {
			t.Fatalf("read back %v, %v", fetched, err)
		}
		return nil
	}
	for _, change := range []env{{}, {"SASL": "scram-sha-256"}, {"SASL": "SCRAM-SHA-512", "PASSWORD": "", "PASSWORD_FILE": passwordFile}} {
		brokertest.Eventually(t, func() error { return roundTrip(change) })
	}
	for _, change := range []env{
		{"PASSWORD": password + "2"},
		{"PASSWORD": password + "2", "SASL": "scram-sha-512"},
		{"PASSWORD": password + "\a", "SASL": "scram-sha-256"},
		{"CERT_FILE": "", "KEY_FILE": ""},
		{"CA_FILE": otherCert},
		{"CA_FILE": "", "CERT_FILE": "", "KEY_FILE": ""},
	} {
		if err := roundTrip(change); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("with %q: %v", change, err)
		}
	}
	address.Brokers = []string{strings.Replace(address.Brokers[0], "127.0.0.1", "localhost", 1)}
	if _, wrongName := errors.AsType[x509.HostnameError](roundTrip(nil)); !wrongName {
		t.Error("a certificate for another name was not refused as such")
	}
}
