package local

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local/internal/bert"
)

// minTokens leaves room for the markers and a little of each text of a pair.
const minTokens = 8

// spec is what a model's settings files say about how to run it.
type spec struct {
	config    bert.Config
	output    bert.Output
	maxTokens int // with the markers
	lowercase bool
	// dimensions is how much of a vector is kept, and normalised says that the model itself gives it unit length.
	dimensions int
	normalised bool

	questionPrompt, documentPrompt string
}

// prepare does to a text what sentence-transformers does before tokenising.
func (s *spec) prepare(purpose provider.Purpose, text string) string {
	if purpose == provider.Question {
		text = s.questionPrompt + text
	} else {
		text = s.documentPrompt + text
	}
	if s.lowercase {
		return strings.ToLower(text)
	}
	return text
}

func readBaseSpec(f *files) (spec, error) {
	s := spec{config: bert.Config{Activation: "gelu", Epsilon: 1e-12, Segments: 2}} // BertConfig's defaults
	if err := f.decode(configFile, &s.config); err != nil {
		return s, err
	}
	if err := s.config.Check(); err != nil {
		return s, f.unusable(configFile, err)
	}
	// A tokenizer with no limit gives it as 1e30.
	tokenizer := struct {
		MaxTokens float64 `json:"model_max_length"`
	}{float64(s.config.Positions)}
	err := f.decodeOptional(tokenizerConfigFile, &tokenizer)
	s.maxTokens = int(min(max(tokenizer.MaxTokens, minTokens), float64(s.config.Positions)))
	return s, err
}

func readRerankerSpec(f *files) (spec, error) {
	s, err := readBaseSpec(f)
	if err != nil {
		return s, err
	}
	if !slices.Contains(s.config.Architectures, "BertForSequenceClassification") || s.config.Segments < 2 {
		return s, f.unusable(configFile, fmt.Errorf(
			"%q cannot rerank: that takes a BertForSequenceClassification with two token types", s.config.Architectures))
	}
	s.output = bert.Score
	return s, nil
}

func readEmbedderSpec(f *files) (spec, error) {
	s, err := readBaseSpec(f)
	if err != nil {
		return s, err
	}
	if slices.Contains(s.config.Architectures, "BertForSequenceClassification") {
		return s, f.unusable(configFile, errors.New("a BertForSequenceClassification scores texts and does not embed them"))
	}
	for _, read := range []func(*files) error{s.readModules, s.readLength, s.readUsage} {
		if err := read(f); err != nil {
			return s, err
		}
	}
	return s, nil
}

// readModules follows sentence-transformers: with no list of modules, a model
// takes the mean of its tokens.
func (s *spec) readModules(f *files) error {
	var modules []struct{ Type, Path string }
	if err := f.decodeOptional(modulesFile, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		switch kind := path.Ext(module.Type); {
		case kind == ".Transformer" && module.Path == "":
		case kind == ".Normalize":
			s.normalised = true
		case kind == ".Pooling" && module.Path == path.Dir(poolingFile):
			if err := s.readPooling(f); err != nil {
				return err
			}
		default:
			return f.unusable(modulesFile, fmt.Errorf("the module %q at %q is not supported", module.Type, module.Path))
		}
	}
	return nil
}

// readPooling reads both spellings: a named mode, or a flag for each mode.
func (s *spec) readPooling(f *files) error {
	var pooling map[string]any
	if err := f.decode(poolingFile, &pooling); err != nil {
		return err
	}
	var modes []string
	for _, key := range slices.Sorted(maps.Keys(pooling)) {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && pooling[key] == true {
			modes = append(modes, mode)
		}
	}
	if named := pooling["pooling_mode"]; named != nil {
		modes = []string{fmt.Sprint(named)}
	}
	if pooling["include_prompt"] == false {
		modes = append(modes, "without the prompt")
	}
	switch mode := strings.Join(modes, ", "); mode {
	case "mean", "mean_tokens":
		s.output = bert.MeanToken
	case "cls", "cls_token":
		s.output = bert.FirstToken
	default:
		return f.unusable(poolingFile, fmt.Errorf("pooling by %q is not supported, only by mean or cls", mode))
	}
	return nil
}

func (s *spec) readLength(f *files) error {
	var settings struct {
		MaxTokens int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	err := f.decodeOptional(lengthFile, &settings)
	s.maxTokens = min(max(cmp.Or(settings.MaxTokens, s.maxTokens), minTokens), s.config.Positions)
	s.lowercase = settings.Lowercase
	return err
}

func (s *spec) readUsage(f *files) error {
	var settings struct {
		Prompts    map[string]string `json:"prompts"`
		Default    string            `json:"default_prompt_name"`
		Dimensions int               `json:"truncate_dim"`
		Similarity string            `json:"similarity_fn_name"`
	}
	err := f.decodeOptional(promptsFile, &settings)
	p := settings.Prompts
	s.questionPrompt = cmp.Or(p["query"], p[settings.Default])
	s.documentPrompt = cmp.Or(p["document"], p["passage"], p["corpus"], p[settings.Default])
	s.dimensions = min(cmp.Or(settings.Dimensions, s.config.Hidden), s.config.Hidden)
	switch name := settings.Similarity; {
	case err != nil:
		return err
	case s.dimensions < 0:
		return f.unusable(promptsFile, fmt.Errorf("truncate_dim is %d, and must be positive", s.dimensions))
	case name == "", name == "cosine":
	case s.normalised && (name == "dot" || name == "dot_product" || name == "euclidean"): // At unit length, these rank as the cosine does.
	default:
		return f.unusable(promptsFile, fmt.Errorf("the similarity_fn_name %q is not supported, since vectors are compared by their cosine", name))
	}
	return nil
}
