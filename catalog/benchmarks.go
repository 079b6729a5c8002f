package catalog

// Benchmarks lists the suite. Its baselines were tuned by evaluate --tune, and put in order on
// the seeds from 5000.
func Benchmarks() []Benchmark {
	const tpch, tpchHash = "the TPC-H measurements of decima-sim (its folder spark_env/tpch)", "af54d552c06aeaa9"
	type set = map[string]string
	suite := []Benchmark{
		{
			Name: "spark-v1", About: "a stream of analytics queries on executors that move",
			Spec:     Spec{Env: "spark", Workload: "analytics", Scenario: "stream", Jobs: 200, Load: 0.75, Set: set{"interpolation": "linear"}},
			Episodes: 30, Pretrained: "pretrained", Hash: "a5b09221c4660f35",
			Baselines: []string{
				"srpt-curve:price=0.281:jobs_power=1.94:later=0.702:stay=0.367",
				"srpt:width=56.4:work_power=0.324:jobs_power=0.897:stay=0.227", "weighted-fair:alpha=0", "fair", "random", "sjf-cp",
				"fifo",
			},
		},
		{
			Name: "tpch-stream-v1", About: "a stream of TPC-H queries", Data: tpch, dataHash: tpchHash,
			Spec:     Spec{Env: "spark", Scenario: "stream", Jobs: 200, Interval: 25, Set: set{"interpolation": "linear"}},
			Episodes: 30, Pretrained: "pretrained:tpch-stream", Hash: "7d86c36f5870a0be",
			Baselines: []string{
				"srpt-curve:price=0.571:jobs_power=1.39:later=0.674:stay=0.727",
				"srpt:width=68.8:work_power=0.41:jobs_power=0.928:stay=0.33", "weighted-fair:alpha=0", "fair", "random", "sjf-cp",
				"fifo",
			},
		},
		{
			Name: "tpch-batch-v1", About: "a batch of TPC-H queries", Data: tpch, dataHash: tpchHash,
			Spec:     Spec{Env: "spark", Scenario: "batch", Jobs: 20, Set: set{"interpolation": "linear"}},
			Episodes: 100, Pretrained: "pretrained:tpch-batch", Hash: "927ac91919774ba5",
			Baselines: []string{
				"srpt-curve:price=0.554:jobs_power=1.26:later=0.761:stay=0.297",
				"srpt:width=73.7:work_power=0.37:jobs_power=0.789:stay=0.0289", "weighted-fair:alpha=-1.28", "fair", "sjf-cp",
				"random", "fifo",
			},
		},
		{
			Name: "tpch-decima-v1", About: "the TPC-H stream as the literature runs it", Data: tpch, dataHash: tpchHash,
			Spec:     Spec{Env: "spark", Scenario: "stream", Jobs: 200, Interval: 25, Set: set{"interpolation": "decima"}},
			Episodes: 30, Pretrained: "pretrained:tpch-decima", Hash: "dd4662e796f7f5d0",
			Baselines: []string{
				"srpt-curve:price=0.558:jobs_power=1.51:later=0.377:stay=0.639",
				"srpt:width=47.8:work_power=0.397:jobs_power=0.609:stay=0.389", "weighted-fair:alpha=0", "fair", "random", "sjf-cp",
				"fifo",
			},
		},
		{
			Name: "carbon-v1", About: "analytics queries under a daily price, an hour to a minute, scored by the bill and the delay",
			Spec: Spec{
				Env: "spark", Workload: "analytics", Scenario: "stream", Jobs: 200, Load: 0.5,
				Set: set{"price": "daily", "price_speed": "60", "objective": "cost", "delay_cost": "0.0002"},
			},
			Episodes: 50, Pretrained: "pretrained:carbon", Hash: "3ebc57cc538bb80a",
			Baselines: []string{
				"defer:patience=0.484:crowd=1.83:thrift=0.443", "srpt-curve:price=19.8:jobs_power=0.834:later=0.848:stay=0.00448",
				"cap:least=0.259", "pcaps:gamma=0.82:sharpness=1", "fair",
			},
		},
		{
			Name: "slots-v1", About: "recurring queries in one Spark application, estimated from history",
			Spec:     Spec{Env: "slots", Workload: "queries", Scenario: "stream", Jobs: 500, Load: 0.9, Set: set{"estimates": "history"}},
			Episodes: 100, Pretrained: "pretrained:queries", Hash: "866001c3200cd910",
			Baselines: []string{
				"reserve:spare=1.02:long_task=0.0206:large_job=6.46:doubt=2.08:aging=0",
				"least-work:aging=0.00121", "fair", "random", "fifo",
			},
		},
		{
			Name: "slots-deadlines-v1", About: "the same with weights and deadlines, scored by tardiness",
			Spec: Spec{
				Env: "slots", Workload: "queries", Scenario: "stream", Jobs: 500, Load: 0.9,
				Set: set{"estimates": "history", "objective": "tardiness", "deadlines": "2-8", "weights": "1-10"},
			},
			Episodes: 100, Pretrained: "pretrained:deadlines", Hash: "7f4cb69a06784a46",
			Baselines: []string{
				"reserve-atc:spare=0.644:long_task=0.00524:large_job=0.0232:doubt=0.173:lookahead=652:lead=2.51",
				"atc:lookahead=666:lead=2.84", "edf:postpone=1.72", "wsw:power=0.664:path=0.0135",
				"reserve:spare=0.471:long_task=0.0107:large_job=4.09:doubt=94.9:aging=0.00293",
				"least-work:aging=0.0025", "least-slack:lead=0.00664", "fair", "random", "fifo",
			},
		},
		{
			Name: "slots-tail-v1", About: "the same, scored by the squares of the completion times",
			Spec: Spec{
				Env: "slots", Workload: "queries", Scenario: "stream", Jobs: 500, Load: 0.9,
				Set: set{"estimates": "history", "objective": "squared_jct"},
			},
			Episodes: 100, Pretrained: "pretrained:tail", Hash: "411fc5f0f98af7ef",
			Baselines: []string{
				"wsw:power=0.709:path=0", "least-work:aging=0.055",
				"reserve:spare=0:doubt=0.1:aging=0.055", "fair", "random", "fifo",
			},
		},
		{
			Name: "rigid-v1", About: "an HPC machine with requested times, scored by bounded slowdown",
			Spec: Spec{
				Env: "rigid", Workload: "parallel", Scenario: "stream", Jobs: 1024, Load: 0.75,
				Set: set{"estimates": "requested", "objective": "bounded_slowdown"},
			},
			Episodes: 100, Pretrained: "pretrained:parallel", Hash: "5d8404555ff3b6af",
			Baselines: []string{
				"relaxed:handicap=48.3:width=0.125:overrun=1.5", "easy:order=shortest", "conservative", "wsw:power=3.84:path=0.296",
				"random", "sjf", "fcfs",
			},
		},
		{
			Name: "packing-v1", About: "hosts with four resources and data locality, about three quarters full",
			Spec:     Spec{Env: "packing", Workload: "mixed", Scenario: "stream", Jobs: 300, Load: 1.2},
			Episodes: 20, Pretrained: "pretrained", Hash: "73d41f6ae6e8e79f",
			Baselines: []string{
				"least-volume:running=0.653:path=0.01:tolerance=0.503:patience=1.12",
				"capacity:node_delay=0.24:rack_delay=0.67:calculator=memory", "entropy", "pack", "random",
				"pack-cos:fairness=0.0759", "switch:threshold=0.304", "fair:node_delay=0.433:rack_delay=0.633",
				"drf4:node_delay=0.145:rack_delay=1.29", "drf:node_delay=1.86:rack_delay=0.241",
				"rack-pack:host_penalty=0.473:rack_penalty=0.481", "fifo",
			},
		},
		{
			Name: "queues-v1", About: "a batch of jobs on workers with queues of their own",
			Spec:     Spec{Env: "queues", Workload: "fanout", Scenario: "batch", Jobs: 100},
			Episodes: 100, Pretrained: "pretrained", Hash: "a8dccf43ee75a169",
			Baselines: []string{
				"bottleneck:power=0.496", "srjf", "stf", "tail", "fifo", "random",
			},
		},
		{
			Name: "sharing-v1", About: "HPC nodes whose jobs share cache and bandwidth",
			Spec:     Spec{Env: "sharing", Workload: "hpc", Scenario: "stream", Jobs: 300, Load: 0.9},
			Episodes: 100, Pretrained: "pretrained", Hash: "106ce4cf0fb1627d",
			Baselines: []string{
				"ss-thrifty:tolerance=1.15:thrift=0.4:ways=0.659:width=0", "ss-sjf", "random", "ss", "ss-compact",
			},
		},
	}
	suite = append(suite, workflowBenchmarks()...)
	for i := range suite {
		b := &suite[i]
		b.Seed, b.TrainSeeds, b.NeedsData = 1000, []uint64{1, 2, 3}, b.Data != ""
	}
	return suite
}

// defaultScenarios has the tuned baselines of the default scenarios that are no benchmark.
func defaultScenarios() []Benchmark {
	return []Benchmark{
		{Spec: Spec{Env: "workflow"}, Baselines: []string{"portfolio", "heft", "peft", "cpop", "min-min", "random"}},
		{
			Spec: Spec{Env: "slots"},
			Baselines: []string{
				"reserve:spare=0.7:long_task=0.02:large_job=6:doubt=5.5:aging=0",
				"least-work:aging=0.000987", "fair", "random", "fifo",
			},
		},
		{
			Spec: Spec{Env: "rigid"},
			Baselines: []string{
				"relaxed:handicap=19:width=0.131:overrun=1.86", "random", "easy:order=wfp3", "conservative", "sjf", "fcfs",
			},
		},
		{
			Spec: Spec{Env: "packing"},
			Baselines: []string{
				"least-volume:running=0.129:path=0.0351:tolerance=1.25:patience=1.02", "random", "entropy",
				"capacity:node_delay=0.799:rack_delay=0:calculator=memory", "pack-cos:fairness=0", "pack:fairness=0",
				"drf4:node_delay=0.466:rack_delay=0.362", "switch:threshold=0.258", "drf:node_delay=0.379:rack_delay=0.0555",
				"fair:node_delay=0.425:rack_delay=0.383", "rack-pack:host_penalty=0.637:rack_penalty=0.169", "fifo",
			},
		},
		{
			Spec: Spec{Env: "sharing"},
			Baselines: []string{
				"ss-thrifty:tolerance=1.15:thrift=0.0248:ways=0.333:width=0.386", "ss-sjf", "ss", "random", "ss-compact",
			},
		},
	}
}
