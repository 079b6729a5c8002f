package format

import (
	"github.com/dagym/dagym/internal/jobs/format/alibaba"
	"github.com/dagym/dagym/internal/jobs/format/sharingcsv"
	"github.com/dagym/dagym/internal/jobs/format/slurm"
	"github.com/dagym/dagym/internal/jobs/format/sparklog"
	"github.com/dagym/dagym/internal/jobs/format/swf"
	"github.com/dagym/dagym/internal/jobs/format/tpch"
	"github.com/dagym/dagym/internal/jobs/format/trace"
	"github.com/dagym/dagym/internal/jobs/format/wfformat"
)

// formats is the table of readers, each a package of its own below this one. The first whose
// sniff fits reads the input, so the stricter sniffs come first.
var formats = []trace.Format{
	tpch.Format,

	// JSON.
	native,
	sparklog.Format(),
	wfformat.Format(),

	// Tables of text.
	alibaba.Format(),
	slurm.Format(),
	swf.Format(),
	sharingcsv.Format(),
}
