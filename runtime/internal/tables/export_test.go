package tables

// Shrink lets a few kilobytes overflow the cache of rows, and fill several levels of files.
func (s *Store) Shrink() *Store {
	s.rows.maxBytes, s.fileBytes = 2000, 4<<10
	return s
}
