// Package topicurl reads what the URLs of sources and sinks have in common: the form of their
// settings, and the way to their credentials. It may import runtime/kafka.
package topicurl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/memrt/memrt/runtime/kafka"
)

var envPrefix = regexp.MustCompile(`^[A-Z][A-Z0-9_]*_$`)

// Settings reads what follows the question mark.
func Settings(query string) (url.Values, error) {
	// A plus is far more often in a time's zone or a tenant's name than it is a space.
	settings, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if err != nil {
		return nil, errors.New("the settings after ? are not NAME=VALUE&NAME=VALUE: write %25 for a percent sign, and %3B for a semicolon")
	}
	for name := range settings {
		// It is what follows a ? or an & in a password, which an error would repeat.
		if strings.Contains(name, "@") && !strings.HasPrefix(name, "metadata.") {
			return nil, errors.New("a setting's name has an @ in it: credentials go in variables, and not in a URL")
		}
	}
	return settings, nil
}

// Take removes a setting and returns its one value, which is empty only if it was not given.
func Take(settings url.Values, name string) (string, error) {
	values, given := settings[name]
	delete(settings, name)
	switch {
	case !given:
		return "", nil
	case len(values) != 1 || values[0] == "":
		return "", fmt.Errorf("the setting %s takes one value", name)
	}
	return values[0], nil
}

// TakeSecurity removes the setting env, and reads the variables with that prefix, or else with a default
// one. That must not be the log's, whose password is not to reach other brokers unasked. Place is what
// comes before the question mark.
func TakeSecurity(place string, settings url.Values, defaultPrefix string) (_ kafka.Security, prefix string, err error) {
	prefix, err = Take(settings, "env")
	prefix = cmp.Or(prefix, defaultPrefix)
	switch {
	case err != nil:
		return kafka.Security{}, "", err
	case !envPrefix.MatchString(prefix):
		return kafka.Security{}, "", errors.New("the setting env takes the prefix of some variables, such as MEMRT_KAFKA_")
	case strings.Contains(place, "@"):
		return kafka.Security{}, "", fmt.Errorf("an address takes no credentials: set %sSASL, %[1]sUSERNAME and %[1]sPASSWORD instead", prefix)
	}
	security, err := kafka.SecurityFromEnv(prefix)
	return security, prefix, err
}
