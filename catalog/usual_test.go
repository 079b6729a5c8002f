package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/catalog"
)

func TestOnlyTheShippedModelThatSuitsIsCompared(t *testing.T) {
	shipped := func(spec catalog.Spec) []string {
		spec, err := spec.Preload()
		require.NoError(t, err)
		entry, err := catalog.Model(spec.Env)
		require.NoError(t, err)
		return slices.DeleteFunc(spec.Usual(entry, opened(t, spec)), func(name string) bool { return !strings.HasPrefix(name, "pretrained") })
	}
	assert.Equal(t, []string{"pretrained"}, shipped(catalog.Spec{}))
	assert.Equal(t, []string{"pretrained"}, shipped(catalog.Spec{Workload: exampleLog}))
	for _, b := range catalog.Benchmarks() {
		if entry, _ := catalog.Model(b.Spec.Env); !b.NeedsData && slices.Contains(entry.Pretrained(), b.Pretrained) {
			assert.Equal(t, []string{b.Pretrained}, shipped(b.Spec), b.Name)
		}
	}
}
