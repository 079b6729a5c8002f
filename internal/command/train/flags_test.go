package train

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/internal/command/cli"
)

func configOf(t *testing.T, args ...string) ppo.Config {
	var f Flags
	require.NoError(t, cli.Parse("train", &f, append(args, "--out", "unused")))
	spec, err := f.Spec()
	require.NoError(t, err)
	config, err := f.config(spec, false)
	require.NoError(t, err)
	return config
}

func TestFlagDefaultsAreTheLibrarys(t *testing.T) {
	require.Equal(t, ppo.DefaultOptions(), configOf(t).Options)
}

func TestFaintDecisionsChangeTheDefaults(t *testing.T) {
	want := ppo.DefaultOptions()
	want.NoHold, want.Entropy, want.EpisodeJobs = true, 0, 20
	require.Equal(t, want, configOf(t, "--env", "queues").Options)
	require.Equal(t, 5, configOf(t, "--env", "queues", "--jobs", "5").Options.EpisodeJobs)

	want.NoHold, want.Entropy, want.EpisodeJobs = false, 0.02, 50
	require.Equal(t, want, configOf(t, "--env", "queues", "--hold", "--entropy", "0.02", "--episode-jobs", "50").Options)
	require.True(t, configOf(t, "--no-hold").Options.NoHold)
}

func TestSizesKeepTheLoad(t *testing.T) {
	config := configOf(t, "--interval", "30", "--size-range", "25,100")
	var sizes []int
	for _, variant := range config.Variants {
		sizes = append(sizes, variant.Size())
		require.InEpsilon(t, config.Setup.Load(), variant.Load(), 1e-6)
	}
	require.Equal(t, []int{25, 35, 50, 71, 100}, sizes)
}

func TestLoadsSpanTheRange(t *testing.T) {
	var loads []float64
	for _, variant := range configOf(t, "--load-range", "0.5,0.9").Variants {
		loads = append(loads, variant.Load())
	}
	require.InDeltaSlice(t, []float64{0.5, 0.6, 0.7, 0.8, 0.9}, loads, 1e-6)
}
