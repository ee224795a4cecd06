package lastused

import "testing"

func TestTheLastUsedAreKeptUntilTheirTenantIsDropped(t *testing.T) {
	var l List[int]
	use := func(tenant, name string, blank, want int) {
		t.Helper()
		if got := l.Use(tenant, name, blank, 2); got != want {
			t.Errorf("%s of %s is %d, want %d", name, tenant, got, want)
		}
	}
	use("a", "x", 1, 1)
	use("b", "x", 2, 2)
	use("a", "x", 3, 1)
	use("a", "y", 4, 4)
	use("a", "x", 5, 1)
	use("b", "x", 6, 6)
	l.Drop("a")
	use("b", "x", 7, 6)
	use("a", "x", 8, 8)
}
