package ppo

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/env"
)

const (
	// Steered is the Method.Evolution that leaves it to validation when the evolution runs.
	Steered = -1
	// NoRunIsLong is the Method.LongRun under which the learning rate is taken as it is.
	NoRunIsLong = 1e15
)

// Method has the numbers of the learning. A run's checkpoints record it. Shares are of the run's
// budget, and a stay is the time that a job spends in the system under the best rule. The tag "in"
// bounds a number.
type Method struct {
	// Varied is the share of the episodes that differ from the scenario in load, size or shapes,
	// unless the run has a Variety of its own.
	Varied float64 `json:"varied" in:"0,1"`
	// Batch is about the number of decisions in an iteration, and Replicas the number of times
	// that PPO plays each arrival sequence in it.
	Batch    int `json:"batch" in:"1,4194304"`
	Replicas int `json:"replicas" in:"2,64"`

	// A new network first learns alone for the share Trial. If it is then further behind the best
	// rule than Slack, it starts again and imitates that rule.
	Trial float64 `json:"trial" in:"0,1"`
	Slack float64 `json:"slack" in:"-1,10"`
	// Imitation is the share that this takes at least, and ImitationRate its first learning rate.
	Imitation     float64 `json:"imitation" in:"0,1"`
	ImitationRate float64 `json:"imitation_rate" in:"0,1"`

	// PPO makes Epochs passes over a batch, in steps of Minibatch decisions, with the clip Clip.
	Epochs    int     `json:"epochs" in:"1,100"`
	Minibatch int     `json:"minibatch" in:"1,4194304"`
	Clip      float64 `json:"clip" in:"0,1e6"`
	// LearningRate falls linearly to FinalRate of itself. In a run of more than LongRun decisions
	// it starts lower, by the root of the excess, because the noise of the steps adds up.
	LearningRate float64 `json:"learning_rate" in:"0,1e30"`
	FinalRate    float64 `json:"final_rate" in:"0,1"`
	LongRun      float64 `json:"long_run" in:"1,1e15"`
	// Entropy is the bonus for it, and the penalty on holding. It falls to FinalEntropy of itself.
	Entropy      float64 `json:"entropy" in:"0,10"`
	FinalEntropy float64 `json:"final_entropy" in:"0,1"`
	// Certain is the share of the nearly certain choices that are learned from. They have nearly
	// no gradient, and count for more to make up for the others.
	Certain float64 `json:"certain" in:"0.01,1"`
	// Critic is the weight of its loss, which is small so that it cannot take over embeddings that
	// it shares with the policy. At 0 there is no critic.
	Critic float64 `json:"critic" in:"0,1"`
	// Discount and Trace are the times, in stays, over which γ and λ fall to 1/e.
	Discount float64 `json:"discount" in:"1,1e12"`
	Trace    float64 `json:"trace" in:"0.01,1e12"`

	// The policy that is played is the average of the weights over about the share Averaging, with
	// its logit for holding lowered by HoldMargin. A hold that training draws 6 times in 10 soon
	// ends, but as the likeliest action it never would.
	Averaging  float64 `json:"averaging" in:"0,1"`
	HoldMargin float64 `json:"hold_margin" in:"0,100"`

	// Evolution is the share, at the end, in which the evolution takes over from PPO. If it is
	// Steered, the two take turns whenever validation has seen no gain for the share Patience.
	Evolution float64 `json:"evolution" in:"-1,1"`
	Patience  float64 `json:"patience" in:"0,1"`
	// Mutation is how far a weight is moved, as a share of its usual size. A usual lead of one
	// mutant steps EvolutionRate of the way to it at first, and a sixth of that at the end.
	Mutation      float64 `json:"mutation" in:"0,10"`
	EvolutionRate float64 `json:"evolution_rate" in:"0,10"`
	// WaitPenalty guards against starvation: the evolution and the choice of the best weights count
	// an episode's cost times its longest wait to this power.
	WaitPenalty float64 `json:"wait_penalty" in:"0,2"`

	// A validation plays as many decisions as the share Validation, and there are ValidationGap
	// times as many between two.
	Validation    float64 `json:"validation" in:"0,1"`
	ValidationGap float64 `json:"validation_gap" in:"0,1e6"`
}

func defaultMethod(entry catalog.Entry, objective *env.Objective) Method {
	m := Method{
		Varied: 0.5, Batch: 24576, Replicas: 4,
		Trial: 0.05, Slack: 0.03, Imitation: 0.04, ImitationRate: 0.0075,
		Epochs: 1, Minibatch: 1536, Clip: 0.2, LearningRate: 0.002, FinalRate: 0.05, LongRun: 8e6,
		Entropy: 0.002, FinalEntropy: 0.2, Certain: 0.2,
		Critic: 0.002, Discount: 24, Trace: 1.5,
		Averaging: 0.05, HoldMargin: 2,
		Evolution: Steered, Patience: 0.2, Mutation: 0.06, EvolutionRate: 0.02,
		Validation: 0.0125, ValidationGap: 6,
	}
	if objective.Charge == nil {
		// The cost is no sum over jobs, so a critic of jobs has nothing to go by. More plays of each
		// problem make up for it, and PPO then gains slowly for long.
		m.Critic, m.Replicas, m.Batch, m.LearningRate, m.Entropy, m.Patience = 0, 8, 8192, 0.005, 0.01, 0.4
	}
	if entry.FaintDecisions {
		m.Entropy = 0
	}
	return m
}

// fields lists the numbers by the names that users give.
func (m *Method) fields() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range reflect.TypeFor[Method]().Fields() {
		fields[field.Tag.Get("json")] = field
	}
	return fields
}

// Set changes a number by its name, such as "hold_margin".
func (m *Method) Set(name, value string) error {
	fields := m.fields()
	if _, known := fields[name]; !known {
		return fmt.Errorf("the method has no number %.40q: the known ones are %s", name, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
	}
	if value == "null" || json.Unmarshal([]byte(value), reflect.ValueOf(m).Elem().FieldByIndex(fields[name].Index).Addr().Interface()) != nil {
		return fmt.Errorf("%s is %.40q, which is no number of its kind", name, value)
	}
	return nil
}

func (m *Method) check() error {
	fields := m.fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		low, high, _ := strings.Cut(fields[name].Tag.Get("in"), ",")
		least, _ := strconv.ParseFloat(low, 64)
		most, _ := strconv.ParseFloat(high, 64)
		value := reflect.ValueOf(*m).FieldByIndex(fields[name].Index).Convert(reflect.TypeFor[float64]()).Float()
		if !(value >= least && value <= most) {
			return fmt.Errorf("%s is %g; it must be from %g to %g", name, value, least, most)
		}
	}
	if m.Evolution < 0 && m.Evolution != Steered {
		return fmt.Errorf("evolution is %g; it must be from 0 to 1", m.Evolution)
	}
	return nil
}
