package models

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
	"github.com/memrt/memrt/runtime/provider/openai"
)

const (
	roleEmbedder = "embedder"
	roleReranker = "reranker"
	// roleCompanion has no setting. It comes with the default embedder.
	roleCompanion = "multilingual"

	kindNone   = "none"
	kindLocal  = "local"
	kindOpenAI = "openai"
	kindExec   = "exec"
)

// Setting is what the environment says of one role. Its exported fields hold no secret.
type Setting struct {
	// Role is "embedder" or "reranker".
	Role string `json:"role"`
	// Kind is "none", "local", "openai" or "exec".
	Kind  string `json:"kind"`
	Model string `json:"model,omitempty"`
	// Host is the server of an "openai" provider.
	Host string `json:"host,omitempty"`
	// Path, SHA256 and Env belong to an "exec" provider. Env holds names only.
	Path   string   `json:"path,omitempty"`
	SHA256 string   `json:"sha256,omitempty"`
	Env    []string `json:"env,omitempty"`

	remote *openai.Embedder
	// isDefault means that the user chose no embedder.
	isDefault bool
}

var companionSetting = Setting{Role: roleCompanion, Kind: kindLocal, Model: local.MultilingualEmbedder}

func (s Setting) variable() string { return "MEMRT_" + strings.ToUpper(s.Role) }

func read(role string) (Setting, error) {
	s := Setting{Role: role}
	value := cmp.Or(os.Getenv(s.variable()), kindLocal)
	var argument string
	s.Kind, argument, _ = strings.Cut(value, ":")
	switch {
	case value == kindNone:
		return s, nil
	case value == kindLocal && role == roleEmbedder:
		s.Model, s.isDefault = local.DefaultEmbedder, true
		return s, nil
	case value == kindLocal:
		s.Model = local.DefaultReranker
		return s, nil
	case argument == "":
	case s.Kind == kindLocal:
		s.Model = argument
		return s, nil
	case s.Kind == kindOpenAI && role == roleEmbedder:
		return s.withServer(argument)
	case s.Kind == kindExec:
		return s.withProgram(argument)
	}
	forms := "local, local:MODEL-OR-FOLDER, openai:MODEL, exec:PATH or none"
	if role == roleReranker {
		forms = "local, local:MODEL-OR-FOLDER, exec:PATH or none"
	}
	return s, fmt.Errorf("%s is %q, but must be %s", s.variable(), value, forms)
}

func (s Setting) withServer(model string) (_ Setting, err error) {
	prefix := s.variable() + "_"
	options := openai.Options{
		Model: model, URL: os.Getenv(prefix + "URL"), APIKey: os.Getenv(prefix + "API_KEY"), APIKeyHeader: os.Getenv(prefix + "API_KEY_HEADER"),
		QuestionPrefix: os.Getenv(prefix + "QUESTION_PREFIX"), DocumentPrefix: os.Getenv(prefix + "DOCUMENT_PREFIX"),
	}
	if options.URL == "" {
		return s, fmt.Errorf("%s names a server's model, so set %sURL to the API's base, such as http://localhost:11434/v1", s.variable(), prefix)
	}
	for name, count := range map[string]*int{"DIMENSIONS": &options.Dimensions, "MAX_TOKENS": &options.MaxTokens, "BATCH": &options.BatchTexts} {
		if *count, err = readCount(prefix + name); err != nil {
			return s, err
		}
	}
	if s.remote, err = openai.NewEmbedder(options); err != nil {
		return s, fmt.Errorf("check %[1]sURL, %[1]sAPI_KEY and %[1]sBATCH: %w", prefix, err)
	}
	s.Model, s.Host = model, s.remote.Host()
	return s, nil
}

// readCount returns zero for a variable that is not set.
func readCount(variable string) (int, error) {
	value := os.Getenv(variable)
	if value == "" {
		return 0, nil
	}
	count, err := strconv.ParseInt(value, 10, 32)
	if err != nil || count < 1 {
		return 0, fmt.Errorf("%s is %q, but must be a whole number above zero", variable, value)
	}
	return int(count), nil
}

func (s Setting) withProgram(path string) (_ Setting, err error) {
	if s.Path, err = filepath.Abs(path); err != nil {
		return s, fmt.Errorf("%s: %w", s.variable(), err)
	}
	s.SHA256 = strings.ToLower(os.Getenv(s.variable() + "_SHA256"))
	if sum, err := hex.DecodeString(s.SHA256); err != nil || len(sum) != sha256.Size {
		return s, fmt.Errorf("%[1]s names a program, so %[1]s_SHA256 must be its checksum, of 64 hexadecimal digits. This prints it:\nshasum -a 256 '%s'",
			s.variable(), strings.ReplaceAll(s.Path, "'", `'\''`))
	}
	names := os.Getenv(s.variable() + "_ENV")
	if strings.Contains(names, "=") {
		return s, fmt.Errorf("%s_ENV must list names of variables, without their values", s.variable())
	}
	s.Env = strings.Fields(strings.ReplaceAll(names, ",", " "))
	return s, nil
}

// builtIn makes the provider in this process. It is empty for the other kinds.
func (s Setting) builtIn() provider.Set {
	progress := new(provider.Progress)
	options := local.Options{Model: s.Model, Progress: func(file string, doneBytes, totalBytes int64) {
		progress.Report(s.Role+": downloading "+file, doneBytes, max(totalBytes, 0))
	}}
	if s.Role == roleEmbedder {
		options.QuestionPrefix, options.DocumentPrefix = os.Getenv(s.variable()+"_QUESTION_PREFIX"), os.Getenv(s.variable()+"_DOCUMENT_PREFIX")
	}
	switch {
	case s.Kind == kindOpenAI:
		return provider.Set{Embedder: s.remote}
	case s.Kind != kindLocal:
		return provider.Set{}
	case s.Role != roleReranker:
		return provider.Set{Embedder: local.NewEmbedder(options), Progress: progress}
	default:
		return provider.Set{Reranker: local.NewReranker(options), Progress: progress}
	}
}
