package sharing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dagym/dagym/env"
	"github.com/dagym/dagym/env/simkit"
	"github.com/dagym/dagym/workload"
)

// The lists of a description, each with a number for every node.
var usageLists = [...]struct {
	name string
	most int
}{{"used_cores", nodeCores}, {"used_ways", nodeWays}, {"used_bandwidth", nodeBandwidth}}

var describedNames = env.FactNames{
	Lists: []string{usageLists[0].name, usageLists[1].name, usageLists[2].name},
	Job:   []string{"program", "procs", "slowed", "scale", "start"},
}

func (s *simulator) Describe(d *env.Description) {
	for _, b := range s.nodes.blocks {
		for i, amount := range [...]int{b.used.cores(), b.used.ways(), b.used.bandwidth()} {
			for name := usageLists[i].name; len(d.Lists[name]) < int(b.end()); {
				d.Lists[name] = append(d.Lists[name], float64(amount))
			}
		}
	}
	for i, job := range s.core.Jobs() {
		j, sh, facts := &s.jobs[job.Slot()], s.shapeOf(job.Slot()), d.Jobs[i].Facts
		facts["program"], facts["procs"] = float64(sh.program.index), float64(sh.procs)
		if j.running() {
			facts["scale"], facts["start"] = float64(scales[j.level]), j.start.Seconds()
		} else {
			facts["slowed"] = s.timeSlowed(job.Slot()).Seconds()
		}
	}
}

func (s *simulator) Adopt(d *env.Description) error {
	if err := describedNames.Check(d); err != nil {
		return err
	}
	if err := s.adoptNodes(d.Lists); err != nil {
		return err
	}
	for i, job := range s.core.Jobs() {
		if err := s.adoptJob(job, d.Jobs[i].Facts); err != nil {
			return fmt.Errorf("job %d: %w", job.ID(), err)
		}
	}
	return nil
}

func (s *simulator) adoptNodes(lists map[string][]float64) error {
	for node := range s.cluster.nodes {
		var amounts [len(usageLists)]int
		for i, list := range usageLists {
			if got := len(lists[list.name]); got != s.cluster.nodes {
				return fmt.Errorf("the list %s has %d numbers for %d nodes", list.name, got, s.cluster.nodes)
			}
			var err error
			if amounts[i], err = simkit.Whole(list.name, lists[list.name][node], 0, list.most); err != nil {
				return fmt.Errorf("node %d: %w", node, err)
			}
		}
		s.nodes.book([]block{{first: int32(node), count: 1}}, newUsage(amounts[0], amounts[1], amounts[2]), 1)
	}
	return nil
}

func (s *simulator) adoptJob(job *env.Job, facts env.Facts) error {
	if job.StageCount() != 1 || job.Stage(0).Tasks() != 1 {
		return errors.New("must have one stage of one task")
	}
	if _, ok := facts["program"]; !ok {
		return errors.New("lacks the fact program")
	}
	program, err := simkit.Whole("program", facts["program"], 0, len(s.cluster.programs)-1)
	if err != nil {
		return err
	}
	procs, err := simkit.Whole("procs", facts["procs"], 1, s.cluster.nodes*nodeCores)
	if err != nil {
		return err
	}
	if even := roundUp(procs); even != procs {
		return fmt.Errorf("its %d processes do not divide evenly over its nodes; %d would", procs, even)
	}
	j := s.track(job, shapeKey{s.cluster.programs[program].name, procs})
	if job.Running() == 0 {
		if j.slowed, err = workload.FromSeconds(facts["slowed"]); err != nil {
			return fmt.Errorf("slowed: %w", err)
		}
		s.enqueue(job)
		return nil
	}
	j.level = slices.IndexFunc(scales[:], func(scale int) bool { return float64(scale) == facts["scale"] })
	if j.level < 0 || !s.shapeOf(job.Slot()).valid.has(j.level) {
		return fmt.Errorf("is running, but %g is not a valid scale for it", facts["scale"])
	}
	if j.start, err = workload.FromSeconds(facts["start"]); err != nil || j.start < job.Arrival() || j.start > s.core.Now() {
		return fmt.Errorf("start is %g; it must lie between its arrival and the state's time", facts["start"])
	}
	return nil
}
