// Package evaluate scores recall on questions whose answers are known.
//
// It may import the packages recall, reads and status.
package evaluate

import (
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/status"
)

// Service runs evaluations.
type Service struct {
	Recall     *recall.Service
	Reads      *reads.Service
	Status     *status.Service
	Background *background.Group
}
