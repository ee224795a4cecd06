// Package logical spells, as JSON that people can read, the values that binary
// formats keep as counts and bytes: decimals, dates and times.
//
// It may import the JSON tokenizer.
package logical

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Bounds on a decimal, which a few bytes could otherwise make gigabytes long.
const (
	maxDecimalBytes = 4096
	maxScale        = 16383
)

// AppendDecimal writes a big-endian two's-complement integer over 10^scale, with every digit.
func AppendDecimal(out, unscaled []byte, scale int64) ([]byte, error) {
	if len(unscaled) > maxDecimalBytes || scale < -maxScale || scale > maxScale {
		return out, errors.New("a decimal has too many digits")
	}
	digits, negative := strings.CutPrefix(integer(unscaled), "-")
	if negative {
		out = append(out, '-')
	}
	whole := len(digits) - int(scale)
	switch {
	case scale > 0 && whole > 0:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...), nil
	case scale > 0:
		return append(append(append(out, "0."...), strings.Repeat("0", -whole)...), digits...), nil
	case digits == "0":
		return append(out, '0'), nil
	default:
		return append(append(out, digits...), strings.Repeat("0", int(-scale))...), nil
	}
}

func integer(data []byte) string {
	negative := len(data) > 0 && data[0] >= 0x80
	if len(data) > 8 {
		n := new(big.Int).SetBytes(data)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return n.String()
	}
	var n int64
	if negative {
		n = -1
	}
	for _, b := range data {
		n = n<<8 | int64(b)
	}
	return strconv.FormatInt(n, 10)
}

// AppendFloat writes the shortest digits that read back as f. What JSON has no number for is a string.
func AppendFloat(out []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(out, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(out, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, f, 'e', -1, bits)
	default:
		return strconv.AppendFloat(out, f, 'f', -1, bits)
	}
}

// AppendString refuses text that is not UTF-8, which quoting would change.
func AppendString[Text []byte | string](out []byte, text Text) ([]byte, error) {
	out, err := jsontext.AppendQuote(out, text)
	if err != nil {
		return out, errors.New("a string is not UTF-8")
	}
	return out, nil
}

// AppendBytes writes standard base64.
func AppendBytes(out, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), data), '"')
}

// Instant is the time that lies a count of units after 1970.
func Instant(count int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC()
}

// AppendTimestamp writes RFC 3339.
func AppendTimestamp(out []byte, t time.Time) []byte { return appendTime(out, t, time.RFC3339Nano) }

// AppendLocalTimestamp writes a date and a time with no zone.
func AppendLocalTimestamp(out []byte, t time.Time) []byte {
	return appendTime(out, t, "2006-01-02T15:04:05.999999999")
}

// AppendDate writes the day that lies some days after 1970.
func AppendDate(out []byte, days int32) []byte {
	return appendTime(out, time.Unix(int64(days)*24*60*60, 0).UTC(), time.DateOnly)
}

func appendTime(out []byte, t time.Time, layout string) []byte {
	return append(t.AppendFormat(append(out, '"'), layout), '"')
}

// AppendTimeOfDay writes a count of units since midnight. It may be negative or
// past 24 hours, as MySQL's TIME is.
func AppendTimeOfDay(out []byte, count int64, unit time.Duration) []byte {
	out = append(out, '"')
	size := uint64(count)
	if count < 0 {
		out, size = append(out, '-'), -size
	}
	perHour := uint64(time.Hour / unit)
	if size < 10*perHour {
		out = append(out, '0')
	}
	out = strconv.AppendUint(out, size/perHour, 10)
	return append(Instant(int64(size%perHour), unit).AppendFormat(out, ":04:05.999999999"), '"')
}
