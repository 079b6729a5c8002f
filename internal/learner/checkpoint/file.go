package checkpoint

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/dagym/dagym/internal/file/atomic"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/workload"
)

const trainingPrefix = "training."

// header is the JSON under the metadata key "dagym".
type header struct {
	Model        string              `json:"env"`
	ModelVersion int                 `json:"env_version"`
	TimeScale    float64             `json:"time_scale"`
	Width        int                 `json:"width"`
	Messages     bool                `json:"messages"`
	Columns      map[string][]string `json:"columns"`
	Settings     map[string]string   `json:"settings"`
	Training     json.RawMessage     `json:"training,omitempty"`
}

// Save writes the file whole or not at all.
func (c *Checkpoint) Save(path string) error {
	data, err := c.Encode()
	if err != nil {
		return err
	}
	return atomic.WriteBytes(path, data)
}

// Encode returns the file's bytes.
func (c *Checkpoint) Encode() ([]byte, error) {
	h := header{
		Model: c.Model, ModelVersion: c.ModelVersion, TimeScale: c.TimeScale.Seconds(),
		Width: c.Weights.Shape.Width, Messages: c.Weights.Shape.Messages,
		Columns: map[string][]string{}, Settings: c.Settings, Training: c.Training,
	}
	for kind, input := range c.Inputs {
		h.Columns[kindNames[kind]] = append([]string{}, input.Columns...)
	}
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	tensors := c.tensors()
	for name, data := range c.TrainingTensors {
		tensors = append(tensors, network.Tensor{Name: trainingPrefix + name, Dims: []int{len(data)}, Data: data})
	}
	views := map[string]safetensors.TensorView{}
	for _, tensor := range tensors {
		if len(tensor.Data) == 0 {
			continue
		}
		raw, err := binary.Append(nil, binary.LittleEndian, tensor.Data)
		if err != nil {
			return nil, err
		}
		if views[tensor.Name], err = safetensors.NewTensorView(safetensors.F32, dimsOf(tensor), raw); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, map[string]string{"format": Format, "dagym": string(text)})
}

// Load reads a file.
func Load(path string) (*Checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	c, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Decode reads a file's bytes.
func Decode(data []byte) (*Checkpoint, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("larger than a checkpoint's limit of %d MB", MaxBytes>>20)
	}
	file, metadata, err := openTensors(data)
	if err != nil {
		return nil, fmt.Errorf("not a safetensors file, or cut off: %w", err)
	}
	if metadata["format"] != Format {
		return nil, fmt.Errorf("the format is %.40q; this release reads %s", metadata["format"], Format)
	}
	c, err := fromHeader(metadata["dagym"])
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	tensors := c.tensors()
	for _, name := range file.Names() {
		if short, ok := strings.CutPrefix(name, trainingPrefix); ok && len(c.TrainingTensors) < 8 {
			c.TrainingTensors[short] = make([]float32, len(c.Weights.Data))
			tensors = append(tensors, network.Tensor{Name: name, Dims: []int{len(c.Weights.Data)}, Data: c.TrainingTensors[short]})
		}
	}
	for _, tensor := range tensors {
		if err := fill(tensor, file); err != nil {
			return nil, fmt.Errorf("tensor %s: %w", tensor.Name, err)
		}
	}
	return c, nil
}

// openTensors turns the library's panics on malformed headers into errors.
func openTensors(data []byte) (file safetensors.SafeTensors, metadata map[string]string, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("malformed header")
		}
	}()
	_, parsed, err := safetensors.ReadMetadata(data)
	if err != nil {
		return file, nil, err
	}
	file, err = safetensors.Deserialize(data)
	return file, parsed.Metadata(), err
}

func fromHeader(text string) (*Checkpoint, error) {
	var h header
	if err := json.Unmarshal([]byte(text), &h); err != nil {
		return nil, err
	}
	timeScale, err := workload.FromSeconds(h.TimeScale)
	if err != nil || timeScale == 0 {
		return nil, fmt.Errorf("time_scale is %g; it must be a time above 0", h.TimeScale)
	}
	c := &Checkpoint{
		Model: h.Model, ModelVersion: h.ModelVersion, TimeScale: timeScale,
		Settings: h.Settings, Training: h.Training, TrainingTensors: map[string][]float32{},
	}
	for kind, name := range kindNames {
		columns := h.Columns[name]
		c.Inputs[kind] = Input{Columns: columns, Mean: make([]float32, len(columns)), Scale: make([]float32, len(columns))}
	}
	shape := c.Shape(h.Width, h.Messages)
	if err := shape.Check(); err != nil {
		return nil, err
	}
	c.Weights = network.NewWeights(shape, 0)
	return c, nil
}

func fill(tensor network.Tensor, file safetensors.SafeTensors) error {
	if len(tensor.Data) == 0 {
		return nil
	}
	view, ok := file.Tensor(tensor.Name)
	if !ok {
		return errors.New("is missing")
	}
	if view.DType() != safetensors.F32 || !slices.Equal(view.Shape(), dimsOf(tensor)) {
		return fmt.Errorf("is %v %v; it must be F32 %v", view.DType(), view.Shape(), tensor.Dims)
	}
	if _, err := binary.Decode(view.Data(), binary.LittleEndian, tensor.Data); err != nil {
		return err
	}
	if !Finite(tensor.Data) {
		return errors.New("holds a value that is not finite")
	}
	return nil
}

// Finite reports whether no value is infinite or NaN.
func Finite(values []float32) bool {
	return !slices.ContainsFunc(values, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) })
}

func dimsOf(tensor network.Tensor) []uint64 {
	dims := make([]uint64, len(tensor.Dims))
	for i, dim := range tensor.Dims {
		dims[i] = uint64(dim)
	}
	return dims
}
