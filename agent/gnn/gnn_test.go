package gnn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/agent/gnn"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/models"
)

func TestLoadNamesTheFileAndTheFault(t *testing.T) {
	data, _ := models.Weights("spark", "pretrained")
	path := filepath.Join(t.TempDir(), "best.safetensors")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	for name, want := range map[string]string{"spark": "", "packing": path + ": the checkpoint was trained for env spark, not for packing"} {
		entry, err := catalog.Model(name)
		require.NoError(t, err)
		if _, err = gnn.Load(path, entry.Model); want == "" {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, want)
		}
	}
}

func ExampleDecode() {
	setup, _ := catalog.Spec{Jobs: 10}.Open()
	data, _ := models.Weights("spark", "pretrained")
	network, _ := gnn.Decode(data, setup.Model())
	result, err := agent.Play(env.New(setup), network.Greedy(), 1)
	fmt.Println(len(result.Jobs), err)
	// Output: 10 <nil>
}
