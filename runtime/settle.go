package runtime

import "context"

// settle carries out whatever a tenant's receipts demand of the log and the checkpoints.
func (s *Store) settle(ctx context.Context, tenant string) error {
	_, err := s.log.Purge(ctx, tenant)
	return err
}
