package train

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/dagym/dagym/agent/ppo"
)

const barSteps = 1000

// screen logs a line for each validation, under a progress bar if it is on a terminal.
type screen struct {
	w         io.Writer
	bar       *progressbar.ProgressBar
	baselines []ppo.Baseline

	firstSteps, steps                     int64
	rollout, advantages, update, validate time.Duration
}

func newScreen(w io.Writer, baselines []ppo.Baseline) *screen {
	file, isFile := w.(*os.File)
	return &screen{w: w, baselines: baselines, firstSteps: -1, bar: progressbar.NewOptions(barSteps,
		progressbar.OptionSetWriter(w), progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetDescription("training"), progressbar.OptionSetPredictTime(false),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

func (s *screen) show(p ppo.Progress) {
	if s.firstSteps < 0 {
		// Counting starts here, since a resumed run does not say where it began.
		s.firstSteps = p.Steps
	} else {
		s.rollout, s.advantages = s.rollout+p.Rollout, s.advantages+p.Advantages
		s.update, s.validate = s.update+p.Update, s.validate+p.Validate
	}
	s.steps = p.Steps
	if v := p.Validation; v != nil {
		var line strings.Builder
		fmt.Fprintf(&line, "%7s %7.2fM decisions  validation %.4g  ratio to", p.Elapsed.Round(time.Second), float64(p.Steps)/1e6, v.Score)
		for i, baseline := range s.baselines {
			fmt.Fprintf(&line, "  %s %.3f", baseline.Name, v.Score/v.Baselines[i])
		}
		if v.Best {
			line.WriteString("  (best)")
		}
		_ = s.bar.Clear()
		fmt.Fprintln(s.w, line.String())
	}
	_ = s.bar.Set(min(barSteps-1, int(p.Done*barSteps)))
}

// finish says where the time went.
func (s *screen) finish() {
	_ = s.bar.Finish()
	total := s.rollout + s.advantages + s.update + s.validate
	if total == 0 {
		return
	}
	share := func(phase time.Duration) float64 { return 100 * float64(phase) / float64(total) }
	fmt.Fprintf(s.w, "%.0f decisions trained a second: rollout %.0f%%, advantages %.0f%%, update %.0f%%, validation %.0f%%\n",
		float64(s.steps-s.firstSteps)/total.Seconds(), share(s.rollout), share(s.advantages), share(s.update), share(s.validate))
}
