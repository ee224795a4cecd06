package status

import "context"

// Verified is the outcome of a full check of the stored data.
type Verified struct {
	// OK means that there are no Problems.
	OK          bool   `json:"ok"`
	Events      uint64 `json:"events"`
	Files       int    `json:"files"`
	Bytes       int64  `json:"bytes"`
	Checkpoints int    `json:"checkpoints"`
	// Problems each name a file and what is wrong with it, or an unfinished erasure.
	Problems []string `json:"problems"`
}

// Verify reads everything stored and checks it. Damage is in the result; an
// error means that the check could not run.
func (s *Service) Verify(ctx context.Context) (Verified, error) {
	task := s.Background.Begin("verifying the log")
	defer task.End()
	report, err := s.Log.Verify(ctx, func(done, total int64) { task.Progress(uint64(done), uint64(total)) })
	if err != nil {
		return Verified{}, err
	}
	checkpoints, problems, err := s.Engine.Verify(ctx)
	if err != nil {
		return Verified{}, err
	}
	problems = append(append([]string{}, report.Problems...), problems...)
	for _, e := range s.Eraser.UnfinishedErasures() {
		problems = append(problems, e.Reason)
	}
	return Verified{
		OK: len(problems) == 0, Events: report.Events, Files: report.Files, Bytes: report.Bytes,
		Checkpoints: checkpoints, Problems: problems,
	}, nil
}
