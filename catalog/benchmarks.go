package catalog

// Benchmarks lists the suite.
func Benchmarks() []Benchmark {
	const tpch = "the TPC-H measurements of decima-sim (its folder spark_env/tpch)"
	type set = map[string]string
	suite := []Benchmark{
		{
			Name: "spark-v1", About: "a stream of analytics queries on executors that move", Pretrained: "pretrained",
			Spec:      Spec{Env: "spark", Workload: "analytics", Scenario: "stream", Jobs: 200, Load: 0.75, Set: set{"interpolation": "linear"}},
			Baselines: []string{"srpt", "weighted-fair", "fair"},
		},
		{
			Name: "tpch-stream-v1", About: "a stream of TPC-H queries", Data: tpch, Pretrained: "pretrained:tpch-stream",
			Spec:      Spec{Env: "spark", Scenario: "stream", Jobs: 200, Interval: 25, Set: set{"interpolation": "linear"}},
			Baselines: []string{"srpt", "weighted-fair", "fair"},
		},
		{
			Name: "tpch-batch-v1", About: "a batch of TPC-H queries", Data: tpch, Pretrained: "pretrained:tpch-batch",
			Spec:      Spec{Env: "spark", Scenario: "batch", Jobs: 20, Set: set{"interpolation": "linear"}},
			Baselines: []string{"srpt", "weighted-fair", "fair"},
		},
		{
			Name: "tpch-decima-v1", About: "the TPC-H stream as the literature runs it", Data: tpch, Pretrained: "pretrained:tpch-stream",
			Spec:      Spec{Env: "spark", Scenario: "stream", Jobs: 200, Interval: 25, Set: set{"interpolation": "decima"}},
			Baselines: []string{"srpt", "weighted-fair", "fair"},
		},
	}
	for i := range suite {
		b := &suite[i]
		b.Seed, b.Episodes, b.TrainSeeds = 1000, 30, []uint64{1, 2, 3}
		if b.NeedsData = b.Data != ""; b.NeedsData {
			b.dataHash = "TPCHHASH"
		}
	}
	return suite
}

// defaultScenarios has the tuned baselines of the default scenarios that are no benchmark.
func defaultScenarios() []Benchmark { return nil }
