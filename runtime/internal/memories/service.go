// Package memories is the memory of an application's users: add a conversation, search it, and read,
// correct or delete what was kept. It is a thin layer over events, recall and forget, in a user's space.
//
// It may import the packages users, chat, ingest, reads, recall, trust, fate, replay and forget.
package memories

import (
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
)

// Service keeps nothing but what is in the log. By the time that it gets a request
// about a user, package wire has put the name of that user's space in its Tenant.
type Service struct {
	Log    *storage.Log
	Ingest *ingest.Service
	Reads  *reads.Service
	Recall *recall.Service
	Trust  *trust.Service
	Forget *forget.Service
}
