package prompt

import (
	"strings"

	"github.com/memrt/memrt/runtime/internal/redact"
)

// Index returns the domain index less its secrets. Its plugin has quoted each name,
// and cut the long ones.
func Index(index string) string {
	parts := strings.Split(index, `"`)
	for i, part := range parts {
		if short, isCut := strings.CutSuffix(part, "…"); isCut {
			parts[i] = redact.Shortened(short) + "…"
		} else {
			parts[i] = redact.Text(part)
		}
	}
	return strings.Join(parts, `"`)
}
