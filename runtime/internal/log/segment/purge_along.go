package segment

// removalsBeside returns what the receipts of other tenants have yet to remove. A segment
// that is rewritten for one tenant loses these too, and is not rewritten again for each.
// A tenant with patches is left to its own purge, which also meets any error. The caller holds purgeMu.
func (l *Log) removalsBeside(tenant string) map[string]changes {
	var others []string
	l.mu.RLock()
	for name, t := range l.index.tenants {
		if t.erasureHead != 0 && name != tenant {
			others = append(others, name)
		}
	}
	l.mu.RUnlock()

	removals := map[string]changes{}
	for _, name := range others {
		v := l.view(name)
		if _, due, err := v.erasures.progress(v); err == nil && due {
			removals[name] = v.erasures.removals()
		}
	}
	return removals
}

// removals returns what is due, or nil if that is more than removing events.
func (x *erasures) removals() changes {
	due, _ := x.fates()
	removed := changes{}
	for offset, f := range due {
		if f.patch != nil {
			return nil
		}
		removed[offset] = nil
	}
	return removed
}
