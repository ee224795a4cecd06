//go:build !linux && !darwin

package peeruser

import "errors"

func userOf(ends) (int, error) { return 0, errors.ErrUnsupported }
