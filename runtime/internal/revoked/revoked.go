// Package revoked keeps a copy of each token's revocation outside the store, so
// that restoring an earlier backup does not make the token work again. A copy
// names the token by its id and hash, and holds no secret.
//
// It may import internal/vfs and runtime/event.
package revoked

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

// path is shared by all of a user's stores, since a token's id is random.
func path(entityID string) string {
	return filepath.Join(xdg.StateHome, "memrt", "revoked", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(entityID))))
}

// Keep durably saves a revocation, in place of any earlier one of that token.
func Keep(revocation event.Event) error {
	file := path(revocation.EntityID)
	data, err := json.Marshal(revocation)
	if err != nil {
		return err
	}
	if err := vfs.MakeDir(vfs.OS(), filepath.Dir(file)); err != nil {
		return err
	}
	return vfs.Replace(vfs.OS(), file, data)
}

// Of returns the saved revocation of a token's entity, or nil.
func Of(entityID string) (*event.Event, error) {
	data, err := os.ReadFile(path(entityID))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil // A user with no home of its own has saved none.
	} else if err != nil {
		return nil, err
	}
	revocation, err := event.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, and said that %s was revoked: delete it, restore again, and revoke that token: %w", path(entityID), entityID, err)
	}
	return &revocation, nil
}
