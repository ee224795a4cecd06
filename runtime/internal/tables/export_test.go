package tables

// ShrinkCache makes the cache of rows so small that a test overflows it.
func (s *Store) ShrinkCache() { s.rows.maxBytes = 2000 }
