// Package checkpoint stores a graph network as a safetensors file, with all that is needed to
// play it. docs/checkpoints.md describes the format.
package checkpoint

import (
	"encoding/json"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/learner/network"
)

// Format is the version of the file.
const Format = "dagym.checkpoint/1"

// MaxBytes bounds a file. The widest network, with its optimiser, takes a fifth of it.
const MaxBytes = 256 << 20

// The kinds of row that the network reads.
const (
	Stage = iota
	Job
	Global
	Option
	Kinds
)

var kindNames = [Kinds]string{"stage", "job", "global", "option"}

// ByKind lists a model's columns in the order of the kinds.
func ByKind(c env.Columns) [Kinds][]env.Column {
	return [Kinds][]env.Column{c.Stage, c.Job, c.Global, c.Option}
}

// Input names the columns of one kind of row, and says how each is standardised.
type Input struct {
	Columns     []string
	Mean, Scale []float32
}

// Checkpoint is a trained network.
type Checkpoint struct {
	Model        string
	ModelVersion int
	TimeScale    env.Time
	Inputs       [Kinds]Input
	Weights      *network.Weights
	// Settings says what it was trained on. Playing does not depend on it.
	Settings map[string]string

	// Training and TrainingTensors are the trainer's own, for resuming. They may be empty.
	Training        json.RawMessage
	TrainingTensors map[string][]float32
}

// WithWeights returns a checkpoint of the same network with other weights, which it shares.
func (c *Checkpoint) WithWeights(data []float32) *Checkpoint {
	twin := *c
	twin.Weights = &network.Weights{Shape: c.Weights.Shape, Data: data}
	twin.Training, twin.TrainingTensors = nil, nil
	return &twin
}

// Shape is that of a network of the given width over the checkpoint's inputs.
func (c *Checkpoint) Shape(width int, messages bool) network.Shape {
	return network.Shape{
		Stage: len(c.Inputs[Stage].Columns), Job: len(c.Inputs[Job].Columns),
		Global: len(c.Inputs[Global].Columns), Option: len(c.Inputs[Option].Columns),
		Width: width, Messages: messages,
	}
}

// tensors lists what playing needs, as views.
func (c *Checkpoint) tensors() []network.Tensor {
	tensors := slices.Clone(c.Weights.Tensors())
	for kind, input := range c.Inputs {
		prefix, dims := "input."+kindNames[kind], []int{len(input.Columns)}
		tensors = append(tensors,
			network.Tensor{Name: prefix + ".mean", Dims: dims, Data: input.Mean},
			network.Tensor{Name: prefix + ".scale", Dims: dims, Data: input.Scale})
	}
	return tensors
}
