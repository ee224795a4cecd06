//go:build !linux && !darwin

package sandbox

import "errors"

func reserve(_, _, _ int) error { return errors.ErrUnsupported }
