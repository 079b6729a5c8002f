// Command workload shows, imports and generates workloads.
package main

import (
	"io"
	"os"

	"github.com/dagym/dagym/internal/command/cli"
	"github.com/dagym/dagym/internal/file/text"
)

const description = `Show, import and generate workloads: the jobs that dagym schedules.

Examples:

	workload show analytics
	workload show spark-events/ --set executors=200
	workload import batch_task.csv --min-stages 2 --max-jobs 5000 -o jobs.json.zst
	workload generate layered:layers=3-8 -o layered.json`

type flags struct {
	cli.Common

	Show     showCommand     `cmd:"" help:"Print a workload's sizes and its load on a cluster, or draw one of its jobs."`
	Import   importCommand   `cmd:"" help:"Merge traces into one workload file."`
	Generate generateCommand `cmd:"" help:"Write a built-in workload to a file."`
}

func main() { cli.Main("workload", description, &flags{}) }

// Destination is the flag of the commands that write a workload file.
type Destination struct {
	Output string `short:"o" required:"" placeholder:"FILE" help:"The file to write, compressed if it ends in .gz or .zst; - for standard output."`
}

func save(path string, fill func(io.Writer) error) error {
	if path == "-" {
		return fill(os.Stdout)
	}
	return text.Write(path, fill)
}
