// Package shell is the runtime of a worker that is one command.
package shell

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
)

// Runtime runs the command with the trigger as JSON on its standard input. Its standard output is its answer.
type Runtime struct{}

// Run implements runtimes.Runtime.
func (Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	activation := s.Assignment.GetActivation()
	report := runtimes.Report{Settlements: runtimes.Unspent(activation)}
	trigger, err := protojson.Marshal(s.Assignment.GetTrigger())
	if err != nil {
		return report, fmt.Errorf("encode the trigger: %w", err)
	}
	command := s.Site.Command("sh", "-c", s.Assignment.GetWorker().GetShell().GetRun())
	command.Stdin = bytes.NewReader(append(trigger, '\n'))
	ran, err := s.Transcript.Run(ctx, command)
	report.Answer, report.Output = ran.Stdout, ran.Output
	if ran.Started {
		for i, reservation := range activation.GetReservations() {
			report.Settlements[i].SpentNanos = reservation.GetReservedNanos()
		}
	}
	if err == nil && ran.Exit != (launcher.Exit{}) {
		err = runtimes.Failf("the worker %s", runtimes.Describe(ran.Exit))
	}
	return report, err
}

// probe parses the command, and looks for its first word if that is a plain name or an absolute path.
const probe = `sh -n -c "$1" || exit
case $2 in ''|*[!A-Za-z0-9_./-]*) exit ;; /*) ;; */*) exit ;; esac
command -v "$2" || { echo "$2: not found" >&2; exit 127; }`

// Probe checks the command without running it, since a run may cost money or change something.
func (Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	run := s.Assignment.GetWorker().GetShell().GetRun()
	first, _, _ := strings.Cut(strings.TrimSpace(run), " ")
	ran, err := s.Transcript.Run(ctx, s.Site.Command("sh", "-c", probe, "sh", run, first))
	report := runtimes.Report{Output: ran.Output, Settlements: runtimes.Unspent(s.Assignment.GetActivation())}
	if err == nil && ran.Exit != (launcher.Exit{}) {
		return report, runtimes.Failf("the command cannot run: %s", strings.TrimSpace(ran.Output))
	}
	report.Answer = "the command is well formed, and was not run"
	if program := strings.TrimSpace(ran.Stdout); program != "" {
		report.Answer += "; it starts with " + program
	}
	return report, err
}
