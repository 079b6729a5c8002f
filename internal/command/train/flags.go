// Package train is the command train: its flags, its run folder and its output.
// The algorithm is in package ppo.
package train

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"time"

	"github.com/dagym/dagym/agent/gnn"
	"github.com/dagym/dagym/agent/ppo"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/workload"
)

const defaultTime = 5 * time.Minute

// Flags are the command's flags. Those with a YAML name are kept in the run's config.yaml.
type Flags struct {
	Out       string `placeholder:"DIR" yaml:"-" help:"The folder for the checkpoints, the curves and config.yaml. Required."`
	Resume    bool   `yaml:"-" help:"Go on from the folder's last checkpoint, with its flags. Only the budget may change."`
	Overwrite bool   `yaml:"-" help:"Replace the run that the folder holds."`
	Workers   int    `placeholder:"N" yaml:"-" help:"Threads (default: all cores). They do not change the weights."`
	Episodes  int    `default:"30" yaml:"-" help:"Episodes of the closing comparison, from seed 1000; 0 for none."`

	Time  *time.Duration `placeholder:"DURATION" yaml:"time,omitempty" help:"Train for this long, such as 90s or 15m (default 5m)."`
	Steps *int64         `placeholder:"N" yaml:"steps,omitempty" help:"Train on this many decisions instead, which repeats exactly."`

	Recipe `yaml:",inline"`
}

// Recipe has the flags that a resumed run must keep.
type Recipe struct {
	cli.EnvFlags `group:"Environment" yaml:",inline"`

	LoadRange []float64 `group:"Environment" placeholder:"LOW,HIGH" yaml:"load-range,omitempty,flow" help:"Train on streams with loads from this range."`
	SizeRange []int     `group:"Environment" placeholder:"LOW,HIGH" yaml:"size-range,omitempty,flow" help:"Train on clusters with sizes from this range, at the same load."`

	Seed           uint64   `group:"Learning" placeholder:"N" yaml:"seed" help:"Seeds the weights, and the episodes of training and validation (default 0)."`
	Init           string   `group:"Learning" placeholder:"CHECKPOINT" yaml:"init,omitempty" help:"Start from a checkpoint, or from pretrained[:NAME], and keep its shape."`
	Imitate        string   `group:"Learning" placeholder:"POLICY" yaml:"imitate,omitempty" help:"Begin by imitating a policy, such as srpt."`
	ImitateSteps   int64    `group:"Learning" default:"500000" yaml:"imitate-steps" help:"Decisions to imitate."`
	Width          int      `group:"Learning" default:"32" yaml:"width" help:"The network's width, a multiple of 16."`
	MessagePassing bool     `group:"Learning" negatable:"" default:"true" yaml:"message-passing" help:"Pass messages along the edges (default); off is the ablation."`
	Hold           *bool    `group:"Learning" negatable:"" yaml:"hold,omitempty" help:"Let the policy hold (default: from the model)."`
	Horizon        float64  `group:"Learning" placeholder:"SECONDS" yaml:"horizon" help:"The time over which costs are discounted (default: from the workload)."`
	Lookahead      float64  `group:"Learning" placeholder:"SECONDS" yaml:"lookahead" help:"The time after which the critic's estimate takes over (default: from the workload)."`
	EpisodeJobs    int      `group:"Learning" placeholder:"N" yaml:"episode-jobs" help:"Jobs in a training episode (default: from the workload)."`
	Batch          int      `group:"Learning" default:"24576" yaml:"batch" help:"Decisions in an iteration."`
	Replicas       int      `group:"Learning" default:"4" yaml:"replicas" help:"Plays of each arrival sequence."`
	Epochs         int      `group:"Learning" default:"1" yaml:"epochs" help:"Passes over each batch."`
	Minibatch      int      `group:"Learning" default:"1536" yaml:"minibatch" help:"Decisions in a gradient step."`
	LearningRate   float64  `group:"Learning" default:"0.003" yaml:"learning-rate" help:"Adam's first step size."`
	Entropy        *float64 `group:"Learning" placeholder:"BONUS" yaml:"entropy,omitempty" help:"The first entropy bonus (default: 0.01, or from the model)."`
	Backend        string   `group:"Learning" default:"native" yaml:"backend" help:"native, or gorgonia in a build with -tags gorgonia."`
}

// TakeBudget lets the budget in other, if it has one, replace that of f, whatever its kind.
func (f *Flags) TakeBudget(other *Flags) {
	if other.Time != nil || other.Steps != nil {
		f.Time, f.Steps = other.Time, other.Steps
	}
}

// config turns the flags into a trainer's config, all but its Report.
func (f *Flags) config(spec catalog.Spec, resuming bool) (c ppo.Config, err error) {
	c = ppo.Config{Dir: f.Out, Options: ppo.Options{
		Seed: f.Seed, Backend: f.Backend, Width: f.Width, Messages: f.MessagePassing, Batch: f.Batch, Replicas: f.Replicas,
		Horizon: f.Horizon, Lookahead: f.Lookahead, Epochs: f.Epochs, Minibatch: f.Minibatch,
		LearningRate: f.LearningRate, ImitateSteps: f.ImitateSteps,
	}}
	if f.Time == nil && f.Steps == nil {
		f.Time = new(defaultTime)
	}
	if f.Time != nil {
		c.Time = *f.Time
	}
	if f.Steps != nil {
		c.Steps = *f.Steps
	}
	if c.Workers, err = cli.Workers(f.Workers); err != nil {
		return c, err
	}
	if c.Setup, err = spec.Open(); err != nil {
		return c, err
	}
	entry, err := catalog.Model(spec.Env)
	if err != nil {
		return c, err
	}
	f.addModelDefaults(&c, entry)
	if err := f.checkHeldOut(spec); err != nil {
		return c, err
	}
	if c.Variants, err = f.variants(spec, c.Setup); err != nil {
		return c, err
	}
	if c.Baselines, err = baselines(spec, entry, c.Setup); err != nil {
		return c, err
	}
	if err := f.addStart(&c, spec, resuming); err != nil {
		return c, err
	}
	c.Settings = f.recorded(c.Setup)
	if err := c.Check(); err != nil {
		return c, cli.Usagef("%w", err)
	}
	return c, nil
}

// addStart adds the teacher and the first weights.
func (f *Flags) addStart(c *ppo.Config, spec catalog.Spec, resuming bool) (err error) {
	if f.Imitate != "" {
		teacher, err := spec.Policy(f.Imitate)
		if err != nil {
			return fmt.Errorf("--imitate: %w", err)
		}
		if teacher.Baseline != nil && !teacher.Baseline.Fits(c.Setup) {
			return cli.Usagef("--imitate: %s needs the settings %v", f.Imitate, teacher.Baseline.Requires)
		}
		c.Teacher = teacher.New
	}
	if f.Init == "" || resuming {
		return nil
	}
	if f.Width != ppo.DefaultOptions().Width || !f.MessagePassing || f.Hold != nil {
		return cli.Usagef("--init keeps the checkpoint's shape, so --width, --no-message-passing and --[no-]hold cannot be given with it")
	}
	if c.Init, err = spec.Checkpoint(f.Init); err == nil {
		_, err = gnn.Decode(c.Init, c.Setup.Model())
	}
	if err != nil {
		return fmt.Errorf("--init %s: %w", f.Init, err)
	}
	return nil
}

// baselines are the model's strong ones, or under settings that rule those out, any that fit.
func baselines(spec catalog.Spec, entry catalog.Entry, setup *env.Setup) ([]ppo.Baseline, error) {
	var all []string
	for _, baseline := range entry.Baselines {
		all = append(all, baseline.Name)
	}
	var found []ppo.Baseline
	for _, names := range [][]string{entry.Strong, all} {
		for _, name := range names {
			contender, err := spec.Policy(name)
			if err != nil {
				return nil, err
			}
			if contender.Baseline.Fits(setup) {
				found = append(found, ppo.Baseline{Name: name, New: contender.New})
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found, nil
}

// Sizes are spread evenly by factor and loads by difference, over so many points.
const rangePoints = 5

func (f *Flags) variants(spec catalog.Spec, base *env.Setup) ([]*env.Setup, error) {
	if err := cmp.Or(checkRange("load-range", f.LoadRange), checkRange("size-range", f.SizeRange)); err != nil {
		return nil, err
	}
	stream := base.Scenario().Kind == workload.Stream
	if f.LoadRange != nil && !stream {
		return nil, cli.Usagef("--load-range needs the stream scenario")
	}
	sized := []*env.Setup{base}
	if f.SizeRange != nil {
		sized = nil
		for i := range rangePoints {
			size := float64(f.SizeRange[0]) * math.Pow(float64(f.SizeRange[1])/float64(f.SizeRange[0]), float64(i)/(rangePoints-1))
			resized := spec
			resized.Set = map[string]string{}
			maps.Copy(resized.Set, spec.Set)
			resized.Set[base.Model().SizeSetting] = strconv.Itoa(int(math.Round(size)))
			if stream {
				resized.Scenario, resized.Interval, resized.Load = string(workload.Stream), 0, base.Load()
			}
			setup, err := resized.Open()
			if err != nil {
				return nil, fmt.Errorf("--size-range: %w", err)
			}
			sized = append(sized, setup)
		}
	}
	if f.LoadRange == nil {
		return sized, nil
	}
	var variants []*env.Setup
	for i := range rangePoints {
		load := f.LoadRange[0] + (f.LoadRange[1]-f.LoadRange[0])*float64(i)/(rangePoints-1)
		for _, setup := range sized {
			scenario := setup.Scenario()
			scenario.Interval = workload.Round(min(setup.Footprint()/load, workload.MaxTime.Seconds()))
			variant, err := setup.WithScenario(scenario)
			if err != nil {
				return nil, fmt.Errorf("--load-range: %w", err)
			}
			variants = append(variants, variant)
		}
	}
	return variants, nil
}

func checkRange[T int | float64](name string, bounds []T) error {
	if bounds != nil && (len(bounds) != 2 || !(bounds[0] > 0 && bounds[0] <= bounds[1] && bounds[1] <= 1e6)) {
		return cli.Usagef("--%s is %v; it must be LOW,HIGH with 0 < LOW <= HIGH", name, bounds)
	}
	return nil
}
