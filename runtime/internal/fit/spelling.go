package fit

import (
	"math/big"

	"github.com/memrt/memrt/runtime/internal/schema"
	"github.com/memrt/memrt/sdk/abi"
)

const formatBytes, formatTime = "base64", "date-time"

// spelling finds the values that have the declared JSON type, and that the plugin still could
// not take, or would misread. A string with no format may hold anything, and passes.
func (c *checker) spelling(path string, declared *abi.Schema, place schema.Place) {
	for _, format := range place.Formats() {
		switch {
		case declared.Type.Base() != "string":
		case declared.Format == formatTime && format != formatTime:
			c.report(path, "format "+format, true, "as a time with a zone, and its schema makes it a %s.", format)
		case declared.ContentEncoding == formatBytes && format != formatBytes:
			c.report(path, "format "+format, true, "as bytes, and its schema makes it a %s.", format)
		case declared.ContentEncoding != formatBytes && format == formatBytes:
			c.report(path, "format "+format, true, "as text, and its schema makes it bytes, which would arrive as base64.")
		}
	}
	if declared.Type.Base() != "integer" {
		return
	}
	most, bounded := new(big.Rat).SetString(string(declared.Maximum))
	if allowed := place.Maximum(); bounded && allowed != nil && allowed.Cmp(most) > 0 {
		c.report(path, "range", false, "only up to %s, and its schema allows up to %s.", declared.Maximum, allowed.RatString())
	}
}
