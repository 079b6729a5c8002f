package packing

import (
	"math/bits"

	"github.com/dagym/dagym/env"
)

const maxReadRatio = 8

// volumes are a job's sums over its stages, which hold for one revision of it.
type volumes struct {
	all, unstarted float32
	revision       uint64
	known          bool
}

func (s *simulator) Features(rows *env.Rows) {
	row, ready, hosts := 0, s.ready, float32(len(s.hosts))
	var backlog float32
	perMean, perMemory := inverseThousandths(&s.mean), inverseThousandths(&s.total)[memory]
	for jobRow, job := range s.core.Jobs() {
		j, y := &s.jobs[job.Slot()], rows.Jobs.Row(jobRow)
		still := len(ready) == 0 || ready[0].job != job
		if rests := rows.Rests(jobRow, still); !rests || !j.volumes.known || j.volumes.revision != job.Revision() {
			ready = s.stageFeatures(job, rows.Stages, row, ready, &perMean)
		}
		row += job.StagesLeft()
		y[jobVolume], y[jobUnstartedVolume] = j.volumes.all, j.volumes.unstarted
		y[jobHostsHeld] = scale(y, &j.usage, &perMean)
		for r := range resources {
			y[r] /= hosts
		}
		queue := &s.queueStates[j.queue]
		used := float32(float32(queue.used[memory]) * perMemory)
		y[jobQueueUsed], y[jobQueueRoom] = used-float32(queue.Guaranteed), float32(queue.Maximum)-used
		backlog += y[jobUnstartedVolume]
	}
	s.globalFeatures(rows.Global)
	rows.Global[globalBacklog] = backlog / hosts
}

// stageFeatures fills the rows of a job's stages and sums its volumes. The job's ready stages
// are the first of ready, and it returns the rest.
func (s *simulator) stageFeatures(job *env.Job, table env.Table, row int, ready []*Ready, perMean *[resources]float32) []*Ready {
	sums := volumes{revision: job.Revision(), known: true}
	for i := range job.StageCount() {
		stage := job.Stage(i)
		if stage.Finished() {
			continue
		}
		x, spec := table.Row(row), s.spec(job, i)
		row++
		x[stageDominant] = scale(x, demandOf(spec), perMean)
		x[stageUnstarted] = float32(stage.Unstarted())
		x[stageHostsWanted] = x[stageUnstarted] * x[stageDominant]
		x[stageVolume] = seconds(stage.WorkLeft()) * x[stageDominant]
		x[stagePriority] = float32(spec.Needs.Priority)
		switch {
		case stage.Runnable():
			s.readyFeatures(x, ready[0])
			ready = ready[1:]
		case stage.Unblocked():
		case spec.InputMB > 0:
			x[stageChunks] = max(1, float32(s.chunkCount(spec))/x[stageUnstarted])
		default:
			x[stageChunks] = float32(countChunks(spec.Needs.Inputs)) / max(1, x[stageUnstarted])
		}
		sums.all += x[stageVolume]
		sums.unstarted += float32(x[stageHostsWanted] * seconds(stage.Estimate()))
	}
	s.jobs[job.Slot()].volumes = sums
	return ready
}

func (s *simulator) readyFeatures(x []float32, r *Ready) {
	fitting, local := r.fitCount()
	x[stageChunks] = float32(r.tasks.chunks) / x[stageUnstarted]
	x[stageFitShare] = float32(fitting) / float32(len(s.hosts))
	x[stageFitsLocal] = env.Bit(local > 0)
	x[stageWait] = seconds(s.core.Now() - r.since)
	if fitting > 0 && local == 0 && len(r.input) > 0 {
		x[stageNearestRead] = seconds(s.nearest(r).read)
	}
}

func (s *simulator) globalFeatures(z []float32) {
	var mix Mix
	tasks, open := 0, 0
	for _, r := range s.ready {
		mix[r.group.dominant]++
		tasks += r.job.Stage(r.stage).Unstarted()
	}
	for block := range s.blocks() {
		open += bits.OnesCount64(s.openHosts(block))
	}
	perTotal := inverseThousandths(&s.total)
	scale(z, &s.used, &perTotal)
	z[globalReadyTasks] = float32(tasks) / float32(len(s.hosts))
	z[globalEntropy] = float32(mix.Entropy())
	z[globalOpenShare] = float32(open) / float32(len(s.hosts))
}

func (s *simulator) OptionFeatures(c env.Candidate, ids []int32, rows env.Table) {
	r := s.readyOf(c)
	best, nearest, estimate := s.defaultHost(r), s.nearest(r).host, float32(max(1, c.Job.Stage(c.Stage).Estimate()))
	for row, id := range ids {
		host, x := int(id), rows.Row(row)
		state, kind, way := s.state(host), r.Kind(host), s.routeOf(r, host)
		x[optionDot] = float32(s.dot(r.group, kind, host))
		taken := *s.sharesOn(r.group, host)
		if kind == Local {
			taken[network] = 0
		}
		least := 1.0
		for k, share := range state.shares {
			after := share - taken[k]
			x[k], x[optionAfter+k] = float32(share), float32(after)
			if after < least {
				least = after
			}
		}
		x[optionLeastAfter] = float32(least)
		x[optionAny+int(kind)] = 1
		x[optionInRack] = env.Bit(way.inRack)
		x[optionCos] = float32(s.cos(r.group, kind, host))
		x[optionEntropy] = float32(state.mix.With(r).Entropy())
		x[optionSourceDisk], x[optionSourceNetwork] = 1, 1
		x[optionDefault], x[optionNearest] = env.Bit(host == best), env.Bit(host == nearest)
		if kind == Remote {
			source := &s.state(int(way.source)).shares
			x[optionSourceDisk], x[optionSourceNetwork] = float32(source[disk]), float32(source[network])
			x[optionReadTime], x[optionReadRatio] = seconds(way.read), min(float32(way.read)/estimate, maxReadRatio)
		}
	}
}

// inverseThousandths gives the factors that turn amounts into shares of a whole.
func inverseThousandths(whole *vector) (factors [resources]float32) {
	for r := range factors {
		factors[r] = float32(1 / (whole[r] * perUnit))
	}
	return factors
}

// scale writes amounts times factors at the start of a row, and returns the greatest.
func scale(row []float32, a *amounts, factors *[resources]float32) (most float32) {
	for r := range factors {
		if row[r] = float32(a[r]) * factors[r]; row[r] > most {
			most = row[r]
		}
	}
	return most
}

func seconds(t env.Time) float32 { return float32(t) * 1e-6 }
