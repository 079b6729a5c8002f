package packing

import (
	"math"

	"github.com/dagym/dagym/env/simkit"
)

// dot is the dot fitness of a task of a group on a host on which it fits.
func (s *simulator) dot(g *group, kind Kind, host int) float64 {
	v, f := s.sharesOn(g, host), &s.state(host).shares
	sum := float64(v[memory]*f[memory]) + float64(v[cpu]*f[cpu])
	if !s.ignoresIO {
		sum += float64(v[disk] * f[disk])
		if kind == Any {
			sum += float64(v[network] * f[network])
		}
	}
	if kind == Remote {
		return sum * s.remotePenalty
	}
	return sum
}

// sharesOn is a group's demand over a host's capacity.
func (s *simulator) sharesOn(g *group, host int) *vector {
	if h := &s.hosts[host]; h.shape != g.shape {
		g.shares, g.shape = over(&g.units, &h.units), h.shape
	}
	return &g.shares
}

// cos is the cosine fitness of a task of a group on a host on which it fits.
func (s *simulator) cos(g *group, kind Kind, host int) float64 {
	v, f := g.units, s.state(host).free
	if kind != Any {
		v[network] = 0
	}
	if s.ignoresIO {
		v[disk], v[network], f[disk], f[network] = 0, 0, 0, 0
	}
	cos := inner(&v, &f) / (math.Sqrt(inner(&v, &v)) * math.Sqrt(inner(&f, &f)))
	if kind == Remote {
		return cos * s.remotePenalty
	}
	return cos
}

// Mix counts demands by their dominant resource: the one of which they ask the greatest share
// of the cluster.
type Mix [4]int32

// With returns the mix with one task of a stage added.
func (m Mix) With(r *Ready) Mix {
	m[r.group.dominant]++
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
