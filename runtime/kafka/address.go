// Package kafka says where a Kafka topic is and how to connect to it. Of memrt it imports only internal/usertext.
package kafka

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

const (
	scheme        = "kafka://"
	defaultPort   = "9092"
	maxTopicBytes = 249
)

// Address names a topic and the brokers through which its cluster is found.
type Address struct {
	Brokers []string // each HOST:PORT
	Topic   string
}

// Parse reads kafka://HOST[:PORT][,HOST[:PORT]...]/TOPIC. The port is 9092 unless given.
// Its errors never quote the text, which may hold a password by mistake.
func Parse(text string) (Address, error) {
	if strings.ContainsAny(text, "@?") {
		return Address{}, errors.New("a Kafka address takes no credentials or options: set MEMRT_KAFKA_USERNAME, MEMRT_KAFKA_PASSWORD and the like instead")
	}
	rest, ok := strings.CutPrefix(text, scheme)
	hosts, topic, _ := strings.Cut(rest, "/")
	if !ok || hosts == "" || topic == "" {
		return Address{}, errors.New("a Kafka address has the form kafka://HOST:PORT[,HOST:PORT...]/TOPIC")
	}
	if len(topic) > maxTopicBytes || topic == "." || topic == ".." || strings.ContainsFunc(topic, notInName) {
		return Address{}, fmt.Errorf("the name of a Kafka topic has at most %d letters, digits, dots, dashes and underscores", maxTopicBytes)
	}
	address := Address{Topic: topic}
	for i, host := range strings.Split(hosts, ",") {
		broker, ok := parseBroker(host)
		if !ok {
			return Address{}, fmt.Errorf("broker %d of the Kafka address is not HOST or HOST:PORT", i+1)
		}
		address.Brokers = append(address.Brokers, broker)
	}
	return address, nil
}

func parseBroker(text string) (string, bool) {
	if !strings.Contains(text, ":") || strings.HasSuffix(text, "]") {
		text += ":" + defaultPort
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil || host == "" || net.ParseIP(host) == nil && strings.ContainsFunc(host, notInName) {
		return "", false
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return text, err == nil && number > 0
}

func notInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
}

// String returns the form that Parse reads.
func (a Address) String() string { return scheme + strings.Join(a.Brokers, ",") + "/" + a.Topic }

// Compression is the codec of the record batches that memrt writes. It reads all of them.
type Compression string

// The codecs. The empty Compression is None.
const (
	None   Compression = "none"
	Gzip   Compression = "gzip"
	Snappy Compression = "snappy"
	LZ4    Compression = "lz4"
	Zstd   Compression = "zstd"
)
