package recall

import (
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
)

// OfferedArms returns the query that each of a tenant's arms ranks with. The
// built-in arms are there even if removed, so that an answer says so.
func (s *Service) OfferedArms(tenant string) map[string]string {
	offered := map[string]string{reads.KeywordPlugin: "search", reads.VectorPlugin: "search", reads.GraphPlugin: "expand"}
	for _, p := range s.Setup.Current().Serving(tenant) {
		for _, q := range p.Manifest.Queries {
			if q.Arm && p.Name() != rank.RerankSignal {
				offered[p.Name()] = q.Name
			}
		}
	}
	return offered
}

func (s *Service) chooseArms(tenant string, request *RecallRequest) (map[string]string, error) {
	offered, asked := s.OfferedArms(tenant), request.Arms
	textless := strings.TrimSpace(request.Query) == ""
	if len(asked) == 0 && !textless {
		return offered, nil
	} else if len(asked) == 0 {
		asked = []string{reads.VectorPlugin, reads.GraphPlugin}
	}
	chosen := map[string]string{}
	for _, name := range asked {
		chosen[name] = offered[name]
		if chosen[name] == "" {
			return nil, fault.Invalid("there is no arm %.80q: the arms are %s", name, strings.Join(slices.Sorted(maps.Keys(offered)), ", "))
		}
		if textless && name != reads.VectorPlugin && name != reads.GraphPlugin {
			return nil, fault.Invalid("the arm %s needs a query, not only a vector", name)
		}
	}
	return chosen, nil
}
