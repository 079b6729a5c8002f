// Command workload shows, imports and generates workloads.
package main

import (
	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/command/workload"
)

func main() { cli.Main("workload", workload.Description, &workload.Flags{}) }
