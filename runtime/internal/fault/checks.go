package fault

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/memrt/memrt/runtime/event"
)

// AtIndex gives a refusal of one event that event's place in its batch.
func AtIndex(err error, index int) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok {
		refusal.Index = index
	}
	return err
}

// CheckPatterns refuses what is neither an event type nor a prefix followed by "*".
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if pattern == "" || strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
			return Invalid(`%.200q is not an event type: name one exactly, or give a prefix followed by "*"`, pattern)
		}
	}
	return nil
}

// CheckText refuses what JSON would silently change.
func CheckText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return Invalid("%.80q is not valid UTF-8", text)
		}
	}
	return nil
}

// Tenant resolves a caller's tenant. The result is never the system tenant.
func Tenant(name string) (string, error) {
	if err := event.CheckName("the tenant", name); err != nil {
		// Not the *event.Error itself, which would lay the blame on an event.
		return "", New(errors.Unwrap(err), "%s", err.Error())
	}
	return cmp.Or(name, event.DefaultTenant), nil
}
