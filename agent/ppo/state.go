package ppo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dagym/dagym/internal/learner/checkpoint"
	"github.com/dagym/dagym/internal/learner/network"
	"github.com/dagym/dagym/internal/learner/player"
)

// The checkpoints in Config.Dir.
const (
	BestFile = "best.safetensors"
	LastFile = "last.safetensors"
)

// state is what a resumed run needs beside the weights and the optimiser's moments.
type state struct {
	Iteration int   `json:"iteration"`
	Decisions int64 `json:"steps"`
	Updates   int   `json:"updates"`
	// Sequences counts the arrival sequences played, and so names the next.
	Sequences     uint64        `json:"sequences"`
	Rows          int64         `json:"rows"`
	ValidatedRows int64         `json:"validated_rows"`
	ElapsedBefore time.Duration `json:"elapsed_ns"`
	// Recent means over episodes, which size the next batch.
	EpisodeDecisions float64 `json:"episode_decisions"`
	EpisodeRows      float64 `json:"episode_rows"`
}

// bestNote is the trainer's note in best.safetensors.
type bestNote struct {
	Steps int64   `json:"steps"`
	Score float64 `json:"validation_score"`
}

func (t *trainer) loadOrCreate(ctx context.Context) error {
	t.bestScore = math.Inf(1)
	path := filepath.Join(t.Dir, LastFile)
	last, err := checkpoint.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return t.create(ctx)
	}
	if err != nil {
		return err
	}
	weights := last.TrainingTensors["weights"]
	t.optimiser = &adam{mean: last.TrainingTensors["adam_mean"], square: last.TrainingTensors["adam_square"]}
	if json.Unmarshal(last.Training, &t.state) != nil || weights == nil || t.optimiser.mean == nil || t.optimiser.square == nil {
		return fmt.Errorf("%s: holds no training state to resume from", path)
	}
	last.Settings = t.Settings
	t.network, t.average = last.WithWeights(weights), last.WithWeights(last.Weights.Data)
	return t.rescoreBest(ctx)
}

// rescoreBest plays the best checkpoint again. The state may be older than that file, and the
// score in it is of other episodes if the budget has changed how many a validation plays.
func (t *trainer) rescoreBest(ctx context.Context) error {
	best, err := checkpoint.Load(filepath.Join(t.Dir, BestFile))
	if errors.Is(err, fs.ErrNotExist) {
		t.ValidatedRows = 0
		return nil
	}
	if err != nil {
		return err
	}
	policy, err := player.Bind(best, t.Setup.Model())
	if err == nil {
		t.bestScore, err = t.validator.score(ctx, policy)
	}
	return err
}

func (t *trainer) create(ctx context.Context) (err error) {
	model := t.Setup.Model()
	if len(t.Init) > 0 {
		if t.network, err = checkpoint.Decode(t.Init); err != nil {
			return err
		}
	} else {
		t.network = checkpoint.New(model)
		if t.network.Inputs, err = t.survey(ctx); err != nil {
			return err
		}
		t.network.Weights = network.NewWeights(t.network.ShapeOf(t.Options.architecture()), t.Options.Seed)
		if t.Options.NoHold {
			t.network.Weights.ForbidHolding()
		}
	}
	t.network.ModelVersion, t.network.Settings = model.Version, t.Settings
	weights := t.network.Weights.Data
	t.average = t.network.WithWeights(slices.Clone(weights))
	t.optimiser = &adam{mean: make([]float32, len(weights)), square: make([]float32, len(weights))}

	v := t.validator
	t.EpisodeDecisions = v.decisionsPerJob * float64(t.plan.setups[0].Scenario().Jobs)
	t.EpisodeRows = float64(v.rows) / float64(len(v.limits))
	return os.MkdirAll(t.Dir, 0o755)
}

func (t *trainer) saveLast() (err error) {
	last, state := t.average.WithWeights(t.average.Weights.Data), t.state
	state.ElapsedBefore, t.saved = t.elapsed(), time.Now()
	if last.Training, err = json.Marshal(state); err != nil {
		return err
	}
	last.TrainingTensors = map[string][]float32{
		"weights": t.network.Weights.Data, "adam_mean": t.optimiser.mean, "adam_square": t.optimiser.square,
	}
	return last.Save(filepath.Join(t.Dir, LastFile))
}

func (t *trainer) saveBest(score float64) (err error) {
	best := t.average.WithWeights(t.average.Weights.Data)
	if best.Training, err = json.Marshal(bestNote{t.Decisions, score}); err != nil {
		return err
	}
	t.bestScore = score
	return best.Save(filepath.Join(t.Dir, BestFile))
}
