package local

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The tiny model's sizes are not multiples of any kernel's tile.
const (
	tinyHidden, tinyHeads, tinyWide, tinyLayers = 22, 2, 37, 2
	tinyPositions, tinyVocabulary               = 80, 29
)

// tiny is a BERT with random weights: its files, and the obvious way to run it.
type tiny struct {
	files   map[string]string
	tensors map[string][]float32

	hidden, wide int
}

func newTiny(seed uint64) *tiny { return newSized(seed, tinyHidden, tinyWide, 0.5) }

// newSized draws the weights of the layers' products with the given spread.
func newSized(seed uint64, hidden, wide int, spread float64) *tiny {
	vocabulary := map[string]int{"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}
	for i := range 26 {
		vocabulary[string(rune('a'+i))] = 3 + i
	}
	m := &tiny{hidden: hidden, wide: wide, tensors: map[string][]float32{}, files: map[string]string{
		configFile: fmt.Sprintf(`{"model_type":"bert","architectures":["BertModel"],"hidden_act":"gelu","hidden_size":%d,
			"num_attention_heads":%d,"intermediate_size":%d,"num_hidden_layers":%d,"max_position_embeddings":%d,"vocab_size":%d}`,
			hidden, tinyHeads, wide, tinyLayers, tinyPositions, tinyVocabulary),
		tokenizerFile: `{"normalizer":{"type":"BertNormalizer"},"pre_tokenizer":{"type":"BertPreTokenizer"},"model":{"type":"WordPiece",
			"unk_token":"[UNK]","max_input_chars_per_word":100,"vocab":` + string(must(json.Marshal(vocabulary))) + `}}`,
		modulesFile: `[{"path":"","type":"sentence_transformers.models.Transformer"},{"path":"1_Pooling","type":"sentence_transformers.models.Pooling"}]`,
		poolingFile: `{"pooling_mode_cls_token":false,"pooling_mode_mean_tokens":true}`,
	}}
	m.makeWeights(rand.New(rand.NewPCG(seed, 1)), spread)
	return m
}

func (m *tiny) makeWeights(rng *rand.Rand, productSpread float64) {
	header, data := map[string]any{}, []byte{}
	add := func(name string, shape ...int) {
		spread := 0.5
		if strings.HasPrefix(name, "encoder.") && len(shape) == 2 {
			spread = productSpread
		}
		for range shape[0] * append(shape, 1)[1] {
			m.tensors[name] = append(m.tensors[name], float32(rng.NormFloat64()*spread))
		}
		start := len(data)
		data = must(binary.Append(data, binary.LittleEndian, m.tensors[name]))
		header[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	biased := func(name string, shape ...int) {
		add(name+".weight", shape...)
		add(name+".bias", shape[0])
	}
	add("embeddings.word_embeddings.weight", tinyVocabulary, m.hidden)
	add("embeddings.position_embeddings.weight", tinyPositions, m.hidden)
	add("embeddings.token_type_embeddings.weight", 2, m.hidden)
	biased("embeddings.LayerNorm", m.hidden)
	biased("pooler.dense", m.hidden, m.hidden)
	biased("classifier", 1, m.hidden)
	for i := range tinyLayers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		for _, part := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			biased(layer+"attention."+part, m.hidden, m.hidden)
		}
		biased(layer+"attention.output.LayerNorm", m.hidden)
		biased(layer+"intermediate.dense", m.wide, m.hidden)
		biased(layer+"output.dense", m.hidden, m.wide)
		biased(layer+"output.LayerNorm", m.hidden)
	}
	// The padding leaves the numbers unaligned, as some published files do.
	text := string(must(json.Marshal(header)))
	text += strings.Repeat(" ", 5-len(text)%4)
	m.files[weightsFile] = string(binary.LittleEndian.AppendUint64(nil, uint64(len(text)))) + text + string(data)
}

func (m *tiny) edit(file, old, replacement string) *tiny {
	m.files[file] = strings.Replace(m.files[file], old, replacement, 1)
	return m
}

// rewrite changes one of the tensors, in the weights' file too.
func (m *tiny) rewrite(tensor []float32, change func()) {
	old := must(binary.Append(nil, binary.LittleEndian, tensor))
	change()
	m.edit(weightsFile, string(old), string(must(binary.Append(nil, binary.LittleEndian, tensor))))
}

func (m *tiny) write(t *testing.T) string { return m.writeTo(t, t.TempDir()) }

func (m *tiny) writeTo(t *testing.T, dir string) string {
	t.Helper()
	for file, text := range m.files {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// encode returns the last layer's tokens for one or two texts of single letters.
func (m *tiny) encode(texts ...string) (x [][]float64) {
	add := func(token, segment int) {
		sum := make([]float64, m.hidden)
		for table, row := range map[string]int{"word": token, "position": len(x), "token_type": segment} {
			for i := range sum {
				sum[i] += float64(m.tensors["embeddings."+table+"_embeddings.weight"][row*m.hidden+i])
			}
		}
		x = append(x, m.addNorm("embeddings.LayerNorm", sum, make([]float64, m.hidden)))
	}
	add(1, 0)
	for segment, text := range texts {
		for _, letter := range strings.Fields(text) {
			add(3+int(letter[0]-'a'), segment)
		}
		add(2, segment)
	}
	for i := range tinyLayers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		for token, attended := range m.attend(layer+"attention.self.", x) {
			y := m.addNorm(layer+"attention.output.LayerNorm", x[token], m.linear(layer+"attention.output.dense", attended))
			wide := m.linear(layer+"intermediate.dense", y)
			for j, v := range wide {
				wide[j] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
			}
			x[token] = m.addNorm(layer+"output.LayerNorm", y, m.linear(layer+"output.dense", wide))
		}
	}
	return x
}

func (m *tiny) attend(prefix string, x [][]float64) (attended [][]float64) {
	size := m.hidden / tinyHeads
	var keys, values [][]float64
	for _, token := range x {
		keys, values = append(keys, m.linear(prefix+"key", token)), append(values, m.linear(prefix+"value", token))
	}
	for _, token := range x {
		query, out := m.linear(prefix+"query", token), make([]float64, m.hidden)
		for feature := range out {
			head, total := feature/size*size, 0.0
			for other := range x {
				score := 0.0
				for i := head; i < head+size; i++ {
					score += query[i] * keys[other][i]
				}
				weight := math.Exp(score / math.Sqrt(float64(size)))
				out[feature] += weight * values[other][feature]
				total += weight
			}
			out[feature] /= total
		}
		attended = append(attended, out)
	}
	return attended
}

func (m *tiny) linear(name string, x []float64) (y []float64) {
	weights := m.tensors[name+".weight"]
	for row, bias := range m.tensors[name+".bias"] {
		y = append(y, float64(bias))
		for i, v := range x {
			y[row] += v * float64(weights[row*len(x)+i])
		}
	}
	return y
}

func (m *tiny) addNorm(name string, a, b []float64) []float64 {
	x := slices.Clone(a)
	var mean, variance float64
	for i := range x {
		x[i] += b[i]
		mean += x[i] / float64(m.hidden)
	}
	for _, v := range x {
		variance += (v - mean) * (v - mean) / float64(m.hidden)
	}
	for i, v := range x {
		x[i] = (v-mean)/math.Sqrt(variance)*float64(m.tensors[name+".weight"][i]) + float64(m.tensors[name+".bias"][i])
	}
	return x
}

// letters returns a text of count tokens.
func letters(rng *rand.Rand, count int) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, "%c ", 'a'+rng.IntN(26))
	}
	return text.String()
}
