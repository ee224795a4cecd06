package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
)

// children are the jobs that this program does as a new process, which holds
// neither the corpus nor what an earlier store left in memory.
var children = map[string]func(ctx context.Context, request string) error{
	restartChild: asChild(restartOnce),
	recallChild:  asChild(recallOnce),
	rebuildChild: asChild(rebuildAndRecall),
}

func asChild[Request, Result any](job func(context.Context, Request) (Result, error)) func(context.Context, string) error {
	return func(ctx context.Context, encoded string) error {
		var request Request
		if err := json.Unmarshal([]byte(encoded), &request); err != nil {
			return err
		}
		result, err := job(ctx, request)
		if err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(result)
	}
}

func inChild[Result any](ctx context.Context, name string, request any) (result Result, err error) {
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	encoded, err := json.Marshal(request)
	if err != nil {
		return result, err
	}
	printed, err := output(exec.CommandContext(ctx, self, name, string(encoded)))
	if err == nil {
		err = json.Unmarshal(printed, &result)
	}
	return result, err
}
