// Package samejson compares JSON texts by meaning, with no loss of digits.
//
// It imports only the standard library.
package samejson

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
)

// Equal reports whether two JSON texts have one meaning, whatever their key
// order, spacing, escapes and spelling of numbers.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	x, errX := decode(a)
	y, errY := decode(b)
	return errX == nil && errY == nil && sameValue(x, y)
}

func decode(data []byte) (value any, err error) {
	if len(data) == 0 {
		return map[string]any{}, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func sameValue(a, b any) bool {
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && maps.EqualFunc(x, y, sameValue)
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, sameValue)
	case json.Number:
		y, ok := b.(json.Number)
		return ok && (x == y || sameNumber(string(x), string(y)))
	default:
		return a == b
	}
}

// sameNumber compares at a precision that holds every digit of both.
func sameNumber(a, b string) bool {
	const maxDigits = 1000
	if len(a) > maxDigits || len(b) > maxDigits {
		return false
	}
	bits := uint(4*max(len(a), len(b)) + 64)
	x, _, errX := big.ParseFloat(a, 10, bits, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b, 10, bits, big.ToNearestEven)
	return errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
}
