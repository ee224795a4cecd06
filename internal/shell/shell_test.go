package shell_test

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/shell"
)

func TestALineThatRunsMemrt(t *testing.T) {
	for _, line := range []string{
		"memrt recall x", "memrt\trecall x", "cd api && A=1 ~/bin/memrt --json events | head", "memrt plugin build .", `"/opt/my tools/memrt" recall x`, `\memrt status`,
		"timeout 20 memrt recall x", "env -i A=1 nice -n 5 ./memrt --data /d --json recall x", "sudo -u git memrt export", "echo recall x | xargs -n 2 memrt",
		"find . -exec memrt import {} +", "(cd /; { memrt facts u; })", "echo \"$(memrt recall x)\"", "echo `memrt recall x`", "diff <(memrt recall x) a",
		"for q in a b; do memrt recall $q; done", "if ! memrt recall x; then :; fi", `sh -c 'timeout 5 bash -lc "memrt recall x"'`, `eval "memrt recall x"`,
		"ssh box 'memrt recall x'", "docker exec c memrt recall x", "go run ./cmd/memrt recall x", "echo 'memrt recall x' | sh", "bash <<'EOF'\nmemrt recall x\nEOF",
		"M=/bin/memrt; $M recall x", `M="memrt --json"; $M recall x`, `"$MEMRT_BIN" recall x`, "$(which memrt) recall x", `timeout 5 memrt "$@"`,
		`python3 -c 'import subprocess; subprocess.run(["memrt", "recall", "x"])'`, `memrt recall "unclosed`, strings.Repeat("(", 1<<20) + "memrt recall x",
	} {
		if !shell.RunsMemrt(line) {
			t.Errorf("missed %.100q", line)
		}
	}
}

func TestALineThatOnlyNamesMemrt(t *testing.T) {
	for _, line := range []string{
		"git commit -m 'memrt recall is slow'", "go test ./cmd/memrt -run recall", "timeout 60 go test ./cmd/memrt", "cd memrt && make status", "grep -rn 'memrt recall' docs",
		"go build -o memrt ./cmd/memrt", "echo memrt recall", "which memrt", "cp memrt backup", "ls | xargs grep memrt", `sh -c "grep 'memrt recall' a"`,
		"cat > a.md <<'EOF'\nmemrt recall x\nEOF", "make # memrt recall", "./memrtx recall", `cd "$MEMRT_DATA"`, "",
	} {
		if shell.RunsMemrt(line) {
			t.Errorf("took %q", line)
		}
	}
}
