package segment

import (
	"testing"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

func TestALostEndIsDamageAfterAKillOnceResealed(t *testing.T) {
	mem := vfs.NewMem()
	l := openTest(t, Options{FS: mem})
	appendEach(t, l, "a", "b")
	check(t, l.Reseal(), l.Reseal())
	appendEach(t, l, "c")
	killed, s := mem.IfCrashed(0), l.lastSegment()
	wantIDs(t, openTest(t, Options{FS: copyLog(t, killed)}), "a b c")

	check(t, vfs.Replace(killed, s.path(), readFile(t, killed, s.path())[:s.lastFrameAt-1]))
	wantOpenDamage(t, killed, s.path())
}
