package access

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/adrg/xdg"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// IsRevocation reports whether an event ends a token.
func IsRevocation(e *event.Event) bool { return e.Type == TypeTokenRevoked }

// keepRevocation keeps a copy outside the store, so that restoring an earlier backup does not
// make the token work again. A copy names the token by its id and hash, and holds no secret.
func (s *Service) keepRevocation(e event.Event) {
	if !IsRevocation(&e) || !s.NotesRevocations {
		return
	}
	if err := saveRevocation(e); err != nil {
		s.Logger.Warn("could not note the revocation outside the store, so only --receipts can carry it into a restore", "error", err)
	}
}

// revocationPath is shared by all of a user's stores, since a token's id is random.
func revocationPath(entityID string) string {
	return filepath.Join(xdg.StateHome, "memrt", "revoked", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(entityID))))
}

// saveRevocation durably saves one, in place of any earlier one of that token.
func saveRevocation(revocation event.Event) error {
	file := revocationPath(revocation.EntityID)
	data, err := json.Marshal(revocation)
	if err != nil {
		return err
	}
	if err := vfs.MakeDir(vfs.OS(), filepath.Dir(file)); err != nil {
		return err
	}
	return vfs.Replace(vfs.OS(), file, data)
}

// SavedRevocation returns the saved revocation of a token's entity, or nil.
func SavedRevocation(entityID string) (*event.Event, error) {
	data, err := os.ReadFile(revocationPath(entityID))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil // A user with no home of its own has saved none.
	} else if err != nil {
		return nil, err
	}
	revocation, err := event.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, and said that %s was revoked: delete it, restore again, and revoke that token: %w", revocationPath(entityID), entityID, err)
	}
	return &revocation, nil
}
