package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"hash/fnv"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/dagym/dagym/internal/numeric/rng"
)

// sketchSize bounds the fingerprints in a digest.
const sketchSize = 512

// Digest says enough about some jobs to recognise them later, and gives none of them away.
type Digest struct {
	Jobs int `json:"jobs" yaml:"jobs"`
	// Hash changes with anything in any job.
	Hash string `json:"hash" yaml:"hash"`
	// Until is the last arrival in seconds: where a trace was cut, if its end was held out.
	Until float64 `json:"until,omitempty" yaml:"until,omitempty"`
	// Sketch has the lowest of the jobs' fingerprints, rising: all of them for a small workload,
	// and otherwise a random sample that any other workload can be held against.
	Sketch []uint64 `json:"sketch,omitempty" yaml:"-"`
}

// Digest describes the workload's jobs.
func (w *Workload) Digest() *Digest {
	hash := sha256.New()
	encoder := msgpack.NewEncoder(hash)
	// A field that a later release adds to jobs leaves the hash of those without it alone.
	encoder.SetOmitEmpty(true)
	sketch := make([]uint64, len(w.Jobs))
	for i, job := range w.Jobs {
		_ = encoder.Encode(job) // Jobs are plain data, and a hash takes all that it is given.
		sketch[i] = job.fingerprint()
	}
	slices.Sort(sketch)
	return &Digest{
		Jobs: len(w.Jobs), Hash: hex.EncodeToString(hash.Sum(nil)[:16]), Until: w.Jobs[len(w.Jobs)-1].Arrival.Seconds(),
		Sketch: lowest(sketch),
	}
}

// Merge describes the jobs of both digests, as for weights that trained on two workloads.
func (d *Digest) Merge(other *Digest) *Digest {
	if d.Hash == other.Hash {
		return d
	}
	hash, sketch := sha256.Sum256([]byte(d.Hash+other.Hash)), slices.Concat(d.Sketch, other.Sketch)
	slices.Sort(sketch)
	return &Digest{Jobs: d.Jobs + other.Jobs, Hash: hex.EncodeToString(hash[:16]), Until: d.Until, Sketch: lowest(sketch)}
}

func lowest(sorted []uint64) []uint64 {
	sorted = slices.Compact(sorted)
	return slices.Clone(sorted[:min(len(sorted), sketchSize)])
}

// Overlap counts the jobs of a workload that the digest can speak for, and those of them
// that it was made from.
func (d *Digest) Overlap(w *Workload) (seen, checked int) {
	for _, job := range w.Jobs {
		at, found := slices.BinarySearch(d.Sketch, job.fingerprint())
		if at < sketchSize {
			checked++
		}
		if found {
			seen++
		}
	}
	return seen, checked
}

// fingerprint identifies a job wherever it stands, in 53 bits, which survive JSON. Its arrival
// is left out, since that counts from the first job of an import. So is its name if it has
// measured durations, which tell it apart better than a name that an import gave it.
func (j *Job) fingerprint() uint64 {
	key, measured := rng.Mix(uint64(j.Procs), uint64(j.Recorded)), false
	for i := range j.Stages {
		stage := &j.Stages[i]
		key = rng.Mix(rng.Mix(key, uint64(stage.Tasks)), uint64(stage.estimate))
		for _, parent := range stage.Parents {
			key = rng.Mix(key, uint64(parent))
		}
		measured = measured || len(stage.Durations) > 1 || len(stage.Waves) > 0
	}
	if !measured {
		text := fnv.New64a()
		_, _ = text.Write([]byte(j.Name + "\x00" + j.Program))
		key = rng.Mix(key, text.Sum64())
	}
	return key >> 11
}
