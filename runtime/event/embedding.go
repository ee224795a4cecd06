package event

import (
	"fmt"
	"math"
)

// The event types that carry vectors.
const (
	// TypeEmbeddingDerived is written by the runtime alone.
	TypeEmbeddingDerived = "memrt.embedding.derived"
	TypeVectorStored     = "prime.vector.stored"
	TypeVectorDeleted    = "prime.vector.deleted"
)

const (
	// embeddingFormat is the version of [EmbeddingDerived] that this package writes.
	embeddingFormat = 1
	// MaxDimension bounds the length of a vector.
	MaxDimension = 8192
)

// TextRule is the key, in the metadata of an embedding of text that a plugin gives, of a digest of
// the fields that made the text.
const TextRule = "text_rule"

// EmbeddingDerived is what a model made of one chunk of an event's recall text.
type EmbeddingDerived struct {
	Format       int    `json:"format"`
	SourceID     string `json:"source_id"`
	SourceOffset uint64 `json:"source_offset"`
	Model        string `json:"model"`
	// Chunk counts from zero, and is below Chunks.
	Chunk  int `json:"chunk"`
	Chunks int `json:"chunks"`
	// Start is the chunk's position in the recall text, in bytes.
	Start int `json:"start"`
	// Vector and Fine hold the vector's direction as signed 10-bit integers,
	// the largest of them 511 or -511. Vector has the upper eight bits of each,
	// a byte a dimension. Fine has the lower two, four to a byte, from the
	// byte's low end. Eight bits alone reorder close neighbours.
	Vector []byte `json:"vector"`
	Fine   []byte `json:"fine"`
}

// SetVector sets Format, Vector and Fine. It keeps the direction of v and not
// its length. If v is empty, all zero, not finite or longer than
// [MaxDimension], it returns an error and changes nothing.
func (e *EmbeddingDerived) SetVector(v []float32) error {
	if len(v) > MaxDimension {
		return fmt.Errorf("the vector is %w: it has %d dimensions, past the limit of %d", ErrTooLarge, len(v), MaxDimension)
	}
	var largest float64
	for i, x := range v {
		largest = max(largest, math.Abs(float64(x)))
		if math.IsNaN(largest) || math.IsInf(largest, 0) {
			return fmt.Errorf("%w vector: component %d is %v", ErrInvalid, i, x)
		}
	}
	if largest == 0 {
		return fmt.Errorf("%w vector: it is empty or all zero, so it has no direction", ErrInvalid)
	}
	e.Format, e.Vector, e.Fine = embeddingFormat, make([]byte, len(v)), make([]byte, (len(v)+3)/4)
	for i, x := range v {
		level := int(math.Round(float64(x) / largest * 511))
		e.Vector[i] = byte(level >> 2)
		e.Fine[i/4] |= byte(level&3) << (i % 4 * 2)
	}
	return nil
}

// VectorStored is the payload of a vector that the caller brings. Its entity
// is [VectorEntity], and its metadata a [VectorMetadata].
type VectorStored struct {
	Text string `json:"text,omitempty"`
}

// VectorMetadata is the metadata of a [VectorStored] event.
type VectorMetadata struct {
	Embedding []float32 `json:"embedding"`
	// Model names the vector's space, which is "caller" by default.
	Model string `json:"model,omitempty"`
}

// VectorDeleted removes the vector that the entity names.
type VectorDeleted struct{}

// VectorEntity returns the entity id of the vector brought for a node.
func VectorEntity(nodeEntity string) string { return "vec:" + nodeEntity }

// EventType returns [TypeEmbeddingDerived].
func (EmbeddingDerived) EventType() string { return TypeEmbeddingDerived }

// EventType returns [TypeVectorStored].
func (VectorStored) EventType() string { return TypeVectorStored }

// EventType returns [TypeVectorDeleted].
func (VectorDeleted) EventType() string { return TypeVectorDeleted }
