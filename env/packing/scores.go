package packing

import (
	"math"

	"github.com/dagym/dagym/env/simkit"
)

const remoteFitness = 0.9

// dot is the dot fitness of a stage on a host on which it fits.
func (s *simulator) dot(r *Ready, host int) float64 {
	if h := &s.hosts[host]; h.shape != r.shape {
		r.shares, r.shape = over(&r.units, &h.units), h.shape
	}
	v, f := &r.shares, &s.state(host).shares
	sum := float64(v[memory]*f[memory]) + float64(v[cpu]*f[cpu]) + float64(v[disk]*f[disk])
	switch r.Kind(host) {
	case Any:
		return sum + float64(v[network]*f[network])
	case Remote:
		return sum * remoteFitness
	}
	return sum
}

// cos is the cosine fitness of a stage on a host on which it fits.
func (s *simulator) cos(r *Ready, host int) float64 {
	v, f, kind := r.units, &s.state(host).free, r.Kind(host)
	if kind != Any {
		v[network] = 0
	}
	cos := inner(&v, f) / (math.Sqrt(inner(&v, &v)) * math.Sqrt(inner(f, f)))
	if kind == Remote {
		return cos * remoteFitness
	}
	return cos
}

// bestHost is the first host with the greatest dot fitness, and its position among those that fit.
func (s *simulator) bestHost(r *Ready) (host, position int) {
	best, seen := -1.0, 0
	for h := range r.fitting {
		if fitness := s.dot(r, h); fitness > best {
			best, host, position = fitness, h, seen
		}
		seen++
	}
	return host, position
}

// Mix counts demands by their dominant resource: the one of which they ask the greatest share
// of the cluster.
type Mix [4]int32

// With returns the mix with one task of a stage added.
func (m Mix) With(r *Ready) Mix {
	m[r.dominant]++
	return m
}

// Entropy says how varied the demands are, from 0 to 2 bits, rounded to 9 decimals.
func (m Mix) Entropy() float64 {
	all := m[0] + m[1] + m[2] + m[3]
	if all == 0 {
		return 0
	}
	bits := (nLogN(all) - nLogN(m[0]) - nLogN(m[1]) - nLogN(m[2]) - nLogN(m[3])) / float64(all)
	return math.Floor(float64(bits*1e9)+0.5) / 1e9
}

var smallNLogN = func() (table [512]float64) {
	for n := 1; n < len(table); n++ {
		table[n] = largeNLogN(int32(n))
	}
	return table
}()

func nLogN(n int32) float64 {
	if int(n) < len(smallNLogN) {
		return smallNLogN[n]
	}
	return largeNLogN(n)
}

func largeNLogN(n int32) float64 { return float64(n) * simkit.Log(float64(n)) / math.Ln2 }
