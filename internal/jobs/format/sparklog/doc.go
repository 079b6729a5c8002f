// Package sparklog reads the event log of a Spark application. Each SQL query, or each
// Spark job outside a query, becomes one job with the durations that its tasks really had.
//
// Only ids and times are decoded, so no user name, host, path or SQL text can reach a workload.
package sparklog
