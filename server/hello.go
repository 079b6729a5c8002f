package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"maps"

	"github.com/dagym/dagym"
	"github.com/dagym/dagym/agent"
	"github.com/dagym/dagym/catalog"
	"github.com/dagym/dagym/settings"
)

const protocolVersion = 1

// object is a map in a reply.
type object = map[string]any

func (c *connection) hello(r *request) error {
	if c.greeting != nil {
		// Comparing digests hides the token's length too.
		given, wanted := sha256.Sum256([]byte(r.token)), sha256.Sum256([]byte(c.server.token))
		if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
			return unauthorized.fatalf("the token is missing or wrong")
		}
		c.greeting.Stop()
		c.greeting = nil
	}
	if r.protocol != nil && *r.protocol != protocolVersion {
		return fmt.Errorf("the client speaks protocol %d, and this server (dagym %s) speaks %d", *r.protocol, dagym.Version, protocolVersion)
	}
	models, generators := []object{}, []object{}
	for _, entry := range catalog.Models() {
		models = append(models, describeModel(entry))
	}
	for _, g := range catalog.Generators() {
		generators = append(generators, object{
			"name": g.Name, "about": g.About, "version": g.Version, "settings": append([]settings.Setting{}, g.Settings...),
		})
	}
	c.reply.Value(object{
		"protocol": protocolVersion, "version": dagym.Version, "commit": dagym.Commit(), "benchmarks": describeBenchmarks(),
		"models": models, "generators": generators, "limits": c.server.limits,
	})
	return nil
}

func describeModel(entry catalog.Entry) object {
	baselines := []object{}
	for _, baseline := range entry.Baselines {
		baselines = append(baselines, describeBaseline(baseline))
	}
	model := entry.Model
	return object{
		"name": model.Name, "about": model.About, "version": model.Version, "ordered": model.Ordered,
		"workload": entry.Workload, "settings": model.AllSettings(), "baselines": baselines,
		"pretrained": append([]string{}, entry.Pretrained()...),
	}
}

func describeBaseline(b agent.Baseline) object {
	params := object{}
	for _, param := range b.Params {
		params[param.Name] = param.Default
	}
	return object{"name": b.Name, "about": b.About, "remembers": b.Remembers, "requires": neverNil(b.Requires), "params": params}
}

func describeBenchmarks() []object {
	described := []object{}
	for _, b := range catalog.Benchmarks() {
		described = append(described, object{
			"name": b.Name, "about": b.About, "env": b.Spec.Env, "needs_data": b.NeedsData, "data": b.Data, "hash": b.Hash,
			"baselines": append([]string{}, b.Baselines...), "seed": b.Seed, "episodes": b.Episodes,
			"train_seeds": append([]uint64{}, b.TrainSeeds...),
		})
	}
	return described
}

// neverNil makes a missing map an empty one on the wire.
func neverNil[V any](m map[string]V) map[string]V {
	copied := map[string]V{}
	maps.Copy(copied, m)
	return copied
}
