package e2e_test

import (
	"os"
	"os/exec"
	"testing"
)

func TestAllSourcesRustSDKAppendsAndQueries(t *testing.T) {
	program := os.Getenv("MEMRT_TEST_ALLSOURCE")
	if program == "" {
		t.Skip("needs testdata/allsource built: set MEMRT_TEST_ALLSOURCE, as .ci/allsource does")
	}
	dir := t.TempDir()
	token := memrt[struct{ Secret string }](t, "token", "create", "shop", "--data", dir)
	d := serve(t, dir)
	calls := exec.CommandContext(t.Context(), program, d.url, token.Secret)
	calls.Env = []string{"HOME=" + t.TempDir()}
	if printed, err := calls.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	d.stop(t)
}
