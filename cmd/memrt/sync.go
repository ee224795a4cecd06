package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

func newSync(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "sync",
		Short:       "Wait until every source, projection and embedding has caught up",
		Long:        "Wait until every source's records are admitted, every projection has caught up\nwith the log, and every event is embedded. Exits 1 if one cannot.\nIt waits for sinks too, and only warns of one that cannot publish.",
		Annotations: annotations(needsHooks),
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := call(cmd.Context(), a, owner.Memory.Sync, runtime.StatusRequest{Tenant: a.tenant, Wait: a.wait})
			if err != nil {
				return err
			}
			var behind []string
			for _, s := range status.Projections {
				if s.Lag > 0 || s.Halted || s.Status == runtime.Unavailable {
					behind = append(behind, about(s.Plugin, s.Reason))
				} else if s.Status != runtime.OK {
					a.warn(about(s.Plugin, s.Reason))
				}
			}
			err = a.print(status, func(p *printer) {
				p.linef("%d of %s caught up with %s.", len(status.Projections)-len(behind), count(len(status.Projections), "projection"), describeLog(status))
				if e := status.Embedding; e != nil && e.Status == runtime.OK {
					p.linef("Every event with text is embedded. The embedder is %s.", e.Model)
				}
			})
			if len(behind) > 0 {
				err = errors.Join(err, fmt.Errorf("%s could not catch up\n%s", count(len(behind), "projection"), strings.Join(behind, "\n")))
			}
			if e := status.Embedding; e != nil && e.Status != runtime.OK {
				err = errors.Join(err, fmt.Errorf("the embedding could not catch up: %s", e.Reason))
			}
			if e := status.Extraction; e != nil && e.Status != runtime.OK {
				err = errors.Join(err, fmt.Errorf("the extraction of facts could not catch up: %s", e.Reason))
			}
			for _, s := range status.Sources {
				if s.Behind {
					err = errors.Join(err, fmt.Errorf("a source could not catch up: %s", s.Reason))
				} else if s.Status != runtime.OK {
					a.warn(s.Reason)
				}
			}
			for _, s := range status.Sinks {
				if s.Status != runtime.OK {
					a.warn(s.Reason)
				}
			}
			return err
		},
	}
}
