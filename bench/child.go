package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
)

// children are the jobs that this program does as a new process, which holds
// neither the corpus nor what an earlier store left in memory.
var children = map[string]func(context.Context, childRequest) any{
	restartChild:    restartOnce,
	recallChild:     recallOnce,
	rebuildChild:    rebuildAndRecall,
	largeTableChild: foldLargeTable,
	mergeChild:      followTopic,
	serveChild:      serveWithVectors,
	tenantsChild:    recallTenants,
}

// childRequest names the store that a child opens, and what it asks there.
type childRequest struct {
	Store     dataDir
	Questions []string
}

func runChild(ctx context.Context, name, encoded string) {
	var request childRequest
	check(json.Unmarshal([]byte(encoded), &request))
	check(json.NewEncoder(os.Stdout).Encode(children[name](ctx, request)))
}

func inChild[Result any](ctx context.Context, name string, dir dataDir, questions ...string) (result Result) {
	request := must(json.Marshal(childRequest{dir, questions}))
	check(json.Unmarshal(output(exec.CommandContext(ctx, must(os.Executable()), name, string(request))), &result))
	return result
}
