package rank

import "testing"

func TestEveryFeatureHasWords(t *testing.T) {
	for f, w := range wordings {
		if w.signal == "" || w.description == "" {
			t.Errorf("%s has none", featureNames[f])
		}
	}
}
