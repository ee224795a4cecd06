// Package users gives each user of an application a space of its own inside a tenant. To the
// log and the engine a space is one more tenant, so nothing in it can refer to another's events.
//
// It may import the log and package fault.
package users

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
)

// A space is stored under its tenant's name, the marker and a key. The key is a hash of the
// user's id, since a tenant's name cannot be erased from a log.
const (
	marker    = "/memrt:user:"
	keyLength = 32
	// maxTenantBytes leaves room for those in a name.
	maxTenantBytes = event.MaxNameBytes - len(marker) - keyLength
)

type idKey struct{}

// With returns a context whose calls work in a user's space.
func With(ctx context.Context, id string) context.Context { return context.WithValue(ctx, idKey{}, id) }

// Of returns the user of a context that comes from [With].
func Of(ctx context.Context) (id string, named bool) {
	id, named = ctx.Value(idKey{}).(string)
	return id, named
}

// CheckID refuses what cannot be a user's id. A blank one is most often a variable that was
// never set, and would put many people in one space.
func CheckID(id string) error {
	if strings.TrimSpace(id) == "" {
		return fault.Invalid("user_id is missing or empty: say whose memory this is")
	}
	if err := event.CheckName("user_id", id); err != nil {
		return fault.New(errors.Unwrap(err), "%s", err.Error())
	}
	// Decoders put it in place of what they cannot read, so different ids could arrive as one.
	if strings.Contains(id, "\uFFFD") {
		return fault.Invalid("user_id has U+FFFD or half of a surrogate pair, so it was damaged on the way: check how it is decoded")
	}
	return nil
}

// CheckTenant refuses a caller's name for a tenant if it is that of a space.
func CheckTenant(name string) error {
	if IsSpace(name) {
		return fault.Invalid("the tenant %.200q is the stored name of a user's space: name its tenant and the user instead", name)
	}
	return nil
}

// Space returns the stored name of a user's space in a caller's tenant.
func Space(tenant, id string) (string, error) {
	if err := CheckID(id); err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(marker + id))
	return Keyed(tenant, hex.EncodeToString(sum[:keyLength/2]))
}

// Keyed returns the stored name of the space with a key or, with none, that of the tenant.
func Keyed(tenant, key string) (string, error) {
	tenant, err := fault.Tenant(tenant)
	if err != nil || key == "" {
		return tenant, err
	}
	switch {
	case !isKey(key):
		return "", fault.Invalid("%.80q is not the key of a user's space: give one as an earlier page has it", key)
	case len(tenant) > maxTenantBytes:
		return "", fault.TooLarge("the tenant's name is %d bytes, and one with users may have %d", len(tenant), maxTenantBytes)
	}
	return Join(tenant, key), CheckTenant(tenant)
}

// Join undoes [Split].
func Join(tenant, key string) string {
	if key == "" {
		return tenant
	}
	return tenant + marker + key
}

// Split returns the tenant and the key in a stored name. The key is empty unless it is a space's.
func Split(name string) (tenant, key string) {
	at := len(name) - len(marker) - keyLength
	if at < 1 || !strings.HasPrefix(name[at:], marker) || !isKey(name[at+len(marker):]) {
		return name, ""
	}
	return name[:at], name[at+len(marker):]
}

func isKey(key string) bool {
	return len(key) == keyLength && strings.Trim(key, "0123456789abcdef") == ""
}

// Tenant returns the tenant whose plugins, limits and rules apply under a stored name.
func Tenant(name string) string {
	tenant, _ := Split(name)
	return tenant
}

// IsSpace reports whether a stored name is that of a user's space.
func IsSpace(name string) bool { return Tenant(name) != name }

// Resolve returns the stored name that a call works under: the tenant as it was given, or the
// space of the context's user. A batch's events may name the tenant.
func Resolve(ctx context.Context, tenant string, events []event.Event) (string, error) {
	id, named := Of(ctx)
	inferred := tenant
	if tenant == "" && len(events) > 0 {
		inferred = events[0].TenantID
	}
	if !named {
		return tenant, CheckTenant(inferred)
	}
	return Space(cmp.Or(tenant, Tenant(inferred)), id)
}
