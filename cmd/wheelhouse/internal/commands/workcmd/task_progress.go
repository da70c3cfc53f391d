package workcmd

import (
	"fmt"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

// queuedReasonDelay is how long a task must wait before the reason is shown. Every task is queued for a moment.
const queuedReasonDelay = 700 * time.Millisecond

// taskProgress turns the states of a task into one line for each thing that happened.
type taskProgress struct {
	out   *term.Printer
	start time.Time
	task  *v1.Task
	// ended counts the attempts whose results have been shown, and started names the activation last announced.
	ended   int
	started string
	// reasonDue fires when the task has waited long enough for one reason.
	reasonDue <-chan time.Time
}

func (p *taskProgress) open() bool {
	return p.task == nil || p.task.GetStatus() == v1.Task_queued || p.task.GetStatus() == v1.Task_running
}

func (p *taskProgress) show(task *v1.Task) {
	if task.GetStatus() != v1.Task_queued {
		p.reasonDue = nil
	} else if p.task.GetStatus() != v1.Task_queued || p.task.GetReason() != task.GetReason() {
		p.reasonDue = time.After(queuedReasonDelay)
	}
	p.task = task
	attempts := task.GetAttempts()
	for i := p.ended; i < len(attempts); i++ {
		try := attempts[i]
		if try.GetActivation() != p.started {
			p.started = try.GetActivation()
			verb := "goes to"
			if i > 0 && attempts[i-1].GetWorker() != try.GetWorker() {
				verb = "escalates to"
			}
			p.line(term.Accent("→"), "attempt %d %s %v  %v", try.GetNumber(), verb, term.Bold(try.GetWorker()), term.Faint(try.GetRouteReason()))
		}
		if result := try.GetResult(); result != nil {
			p.ended = i + 1
			mark := term.Bad("✗")
			if result.GetOutcome() == v1.Result_passed {
				mark = term.Good("✓")
			}
			p.line(mark, "%v  %v", view.Status(result.GetOutcome()), term.Faint(phrase.Join(" · ", result.GetDetail(), view.NonZeroCost(try.GetCostNanos()))))
		}
	}
}

func (p *taskProgress) showReason() { p.line(term.Warn("·"), "queued: %s", p.task.GetReason()) }

func (p *taskProgress) line(mark term.Styled, format string, args ...any) {
	elapsed := int(time.Since(p.start).Seconds())
	p.out.Printf("%v %v "+format, append([]any{term.Faint(fmt.Sprintf("%2d:%02d", elapsed/60, elapsed%60)), mark}, args...)...)
}
