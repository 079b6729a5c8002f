package packing

import (
	"slices"

	"github.com/dagym/dagym/env"
)

// Names in a description, beside those of the resources.
const (
	freePrefix     = "free_"
	capacityPrefix = "capacity_"
	tasksPrefix    = "tasks_by_"
	usagePrefix    = "usage_"
	rackList       = "rack"
	lastHostFact   = "last_host"
	priorityFact   = "priority"
	sinceFact      = "ready_since"
	lastLocalFact  = "last_local"
	inputFact      = "input_mb"
)

// replicaLists are the columns of a table with a row for each replica of an unstarted task's chunk.
var replicaLists = [...]string{"replica_job", "replica_stage", "replica_task", "replica_chunk", "replica_host"}

var describedNames = env.FactNames{
	Lists: slices.Concat(namesByResource(freePrefix), namesByResource(capacityPrefix), namesByResource(tasksPrefix), []string{rackList}, replicaLists[:]),
	State: []string{lastHostFact},
	Job:   namesByResource(usagePrefix),
	Stage: append(namesByResource(""), priorityFact, sinceFact, lastLocalFact, inputFact),
}

func namesByResource(prefix string) (names []string) {
	for _, name := range resourceNames {
		names = append(names, prefix+name)
	}
	return names
}

func (s *simulator) Describe(d *env.Description) {
	d.Facts[lastHostFact] = float64(s.last.host)
	d.Lists[rackList] = s.perHost(func(h int) float64 { return float64(s.hosts[h].rack) })
	for r, name := range resourceNames {
		d.Lists[freePrefix+name] = s.perHost(func(h int) float64 { return s.state(h).free[r] })
		d.Lists[capacityPrefix+name] = s.perHost(func(h int) float64 { return s.hosts[h].units[r] })
		d.Lists[tasksPrefix+name] = s.perHost(func(h int) float64 { return float64(s.states[h].mix[r]) })
	}
	var table [len(replicaLists)][]float64
	for row, job := range s.core.Jobs() {
		putAmounts(d.Jobs[row].Facts, usagePrefix, &s.jobs[job.Slot()].usage)
		for i := range job.StageCount() {
			facts, spec := d.Jobs[row].Stages[i].Facts, s.spec(job, i)
			putAmounts(facts, "", demandOf(spec))
			facts[priorityFact] = float64(spec.Needs.Priority)
			if at, isReady := s.find(job.ID(), i); isReady {
				r := s.ready[at]
				facts[sinceFact], facts[lastLocalFact] = r.since.Seconds(), r.lastLocal.Seconds()
				listReplicas(&table, job.ID(), i, r.tasks.inputs, r.tasks.started)
			} else if !job.Stage(i).Unblocked() && spec.InputMB > 0 {
				facts[inputFact] = spec.InputMB
			} else if !job.Stage(i).Unblocked() {
				listReplicas(&table, job.ID(), i, spec.Needs.Inputs, nil)
			}
		}
	}
	for k, name := range replicaLists {
		d.Lists[name] = append([]float64{}, table[k]...)
	}
}

func (s *simulator) perHost(value func(host int) float64) []float64 {
	list := make([]float64, len(s.hosts))
	for h := range list {
		list[h] = value(h)
	}
	return list
}

func putAmounts(facts env.Facts, prefix string, a *amounts) {
	for r, units := range a.units() {
		facts[prefix+resourceNames[r]] = units
	}
}

// listReplicas numbers the unstarted tasks from 0.
func listReplicas(table *[len(replicaLists)][]float64, job, stage int, inputs []chunks, started []bool) {
	position := 0
	for task, input := range inputs {
		if started != nil && started[task] {
			continue
		}
		for chunk, replicas := range input {
			for _, host := range replicas {
				for k, value := range [...]int{job, stage, position, chunk, int(host)} {
					table[k] = append(table[k], float64(value))
				}
			}
		}
		position++
	}
}
