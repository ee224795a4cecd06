package hookclient

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestTheDaemonsFileQuotesNoEvent(t *testing.T) {
	var file strings.Builder
	logger := DaemonLogger(&file)
	logger.Warn("could not enrich", "tenant", "acme", "error", errors.New(`400: cannot read "under the mat"`))
	logger.Warn("a provider died", "reason", "panic: under the mat", "error", fmt.Errorf("under the mat: %w", syscall.ENOSPC))
	got := file.String()
	if strings.Contains(got, "the mat") || !strings.Contains(got, `"could not enrich" tenant=acme`) || !strings.Contains(got, "no space left") {
		t.Errorf("the file has %s", got)
	}
}
