package checkpoint

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/internal/learner/network"
)

func sample() *Checkpoint {
	c := &Checkpoint{Model: "spark", ModelVersion: 1, TimeScale: 370_001, Settings: map[string]string{"executors": "50"}}
	for kind := range Option {
		c.Inputs[kind] = Input{Columns: []string{"a", "b"}, Mean: []float32{1, 2}, Scale: []float32{3, 4}}
	}
	c.Inputs[Option] = Input{Columns: []string{}, Mean: []float32{}, Scale: []float32{}}
	c.Weights = network.NewWeights(c.Shape(16, true), 7)
	c.Training, c.TrainingTensors = []byte(`{"steps":5}`), map[string][]float32{"weights": network.NewWeights(c.Weights.Shape, 8).Data}
	return c
}

func encode(t testing.TB, c *Checkpoint) []byte {
	data, err := c.Encode()
	require.NoError(t, err)
	return data
}

func TestRoundTrip(t *testing.T) {
	data := encode(t, sample())
	read, err := Decode(data)
	require.NoError(t, err)
	require.Equal(t, sample(), read)
	require.Equal(t, data, encode(t, read))
}

func TestBadFiles(t *testing.T) {
	good, broken := encode(t, sample()), sample()
	broken.Inputs[Job].Mean[1] = float32(math.NaN())
	replace := func(old, with string) []byte {
		require.Contains(t, string(good), old)
		return bytes.Replace(good, []byte(old), []byte(with), 1)
	}
	for want, data := range map[string][]byte{
		"cut off":                          good[:len(good)-1],
		"not a safetensors file":           []byte("hello, this is some text"),
		`"dagym.checkpoint/9"`:             replace("checkpoint/1", "checkpoint/9"),
		"width is 17":                      replace(`width\":16`, `width\":17`),
		"it must be F32":                   replace(`width\":16`, `width\":32`),
		"input.job.scale: is missing":      replace("input.job.scale", "input.job.scalp"),
		"input.job.mean: holds a value th": encode(t, broken),
	} {
		_, err := Decode(data)
		require.ErrorContains(t, err, want)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, sample()))
	f.Add([]byte("\x02\x00\x00\x00\x00\x00\x00\x00{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := Decode(data); err == nil {
			require.True(t, Finite(c.Weights.Data))
		}
	})
}
