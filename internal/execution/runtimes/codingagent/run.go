package codingagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/agent"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/meterproxy"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/netguard"
	"wheelhouse/internal/support/redact"
)

const defaultMaxSteps = 100

// Run does an activation's work, as a runtimes.Runtime does.
func (p Program) Run(ctx context.Context, s *runtimes.Session, settings *v1.Agent) (report runtimes.Report, err error) {
	j := p.job(s)
	defer func() { report.Settlements = j.meter.Unsent() }()
	system, user := agent.Prompt(s.Assignment.GetTrigger())
	talk := newConversation(s, p.Name, system)
	resume, err := talk.open(ctx, j.gauge)
	if err == nil {
		err = talk.prepare(ctx)
	}
	if err != nil {
		return report, err
	}
	for {
		launch := Launch{Agent: settings, System: system, Resume: resume}
		ran, err := j.start(ctx, launch, user+agent.Setting(s.Assignment, resume != "", s.Restored), talk.folder)
		if resume != "" && ran.unfit {
			s.Transcript.Notef("The earlier conversation could not be resumed, so a new one starts")
			resume = ""
			continue
		}
		if ran.tally.Answered > 0 {
			if err := talk.keep(ctx, ran.session, j.gauge); err != nil {
				s.Transcript.Notef("The conversation will not be resumed: %v", err)
			}
		}
		return ran.report, err
	}
}

// Probe has the program make one call, with no tools.
func (p Program) Probe(ctx context.Context, s *runtimes.Session, settings *v1.Agent) (runtimes.Report, error) {
	j := p.job(s)
	settings = &v1.Agent{Program: settings.GetProgram(), Effort: settings.GetEffort(), MaxSteps: 1}
	ran, err := j.start(ctx, Launch{Agent: settings, System: "Answer in one word.", Probe: true}, "Say OK.", "")
	report := runtimes.Report{Output: ran.report.Output, Settlements: j.meter.Unsent()}
	if ran.tally.Answered == 0 {
		return report, cmp.Or(err, Unavailablef("%s ended without calling its model", p.Name))
	}
	report.Answer = fmt.Sprintf("%s runs, and %s answers", p.Name, s.Assignment.GetModel().GetName())
	return report, nil
}

// job is a program at work for one activation.
type job struct {
	Program
	session *runtimes.Session
	meter   *agent.Meter
	gauge   *agent.Gauge
}

func (p Program) job(s *runtimes.Session) job {
	return job{Program: p, session: s, meter: agent.NewMeter(s.Hub, s.Assignment), gauge: new(agent.Gauge)}
}

// ran is how one start of the program went.
type ran struct {
	report  runtimes.Report
	session string
	tally   meterproxy.Tally
	// unfit means that it failed before any answer, in a way that a lost or damaged conversation would cause.
	unfit bool
}

// start runs the program once, behind a proxy of its own. Its sessions go to the given folder, if there is one.
func (j job) start(ctx context.Context, launch Launch, prompt, sessions string) (ran, error) {
	s := j.session
	config, err := j.provider(s.Assignment)
	if err != nil {
		return ran{}, err
	}
	outside := netguard.Client(s.Assignment.GetAllowance().GetEndpoints())
	defer outside.CloseIdleConnections()
	defer config.Client.CloseIdleConnections()
	if config.Routes, err = routes(launch.Agent.GetServers(), s.Assignment.GetKeys(), outside); err != nil {
		return ran{}, err
	}
	config.Meter, config.Gauge, config.MaxCalls = j.meter, j.gauge, int(cmp.Or(launch.Agent.GetMaxSteps(), defaultMaxSteps))
	stoppable, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	proxy, running, err := meterproxy.Start(stoppable, config)
	if err != nil {
		return ran{}, err
	}
	defer proxy.Close()

	launch.Model, launch.ProxyURL, launch.ProxyToken = config.Model, proxy.URL, proxy.Token
	command, err := j.command(launch, sessions)
	if err != nil {
		return ran{}, fmt.Errorf("configure %s: %w", j.Name, err)
	}
	progress := &Progress{
		transcript: s.Transcript, read: j.Read, stop: stop, output: runtimes.NewOutput(), redactor: redact.ForAssignment(s.Assignment),
	}
	complaints := runtimes.NewOutput()
	stderr := s.Transcript.Stream(v1.TranscriptEntry_stderr, progress.output, complaints)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(prompt), progress, stderr
	exit, err := launcher.Run(running, command)
	progress.endLine()
	stderr.End()
	stopped := context.Cause(running)
	proxy.Close()

	result := ran{
		report:  runtimes.Report{Answer: progress.answer, Output: progress.output.String()},
		session: progress.Session, tally: proxy.Tally(),
	}
	switch {
	case errors.Is(err, launcher.ErrNotFound):
		return result, Unavailablef("%s was not found on the worker service's PATH: run `npm install -g %s`, or set the worker's program",
			command.Args[0], j.Package)
	case stopped != nil || err != nil:
		return result, classed(cmp.Or(stopped, err))
	}
	_, outage := errors.AsType[*meterproxy.Outage](result.tally.Trouble)
	err = j.verdict(exit, progress, result.tally, complaints.String())
	result.unfit = err != nil && result.tally.Answered == 0 && !outage
	return result, err
}

// command makes a configuration folder that no earlier command could reach. It goes with the site's scratch folder.
func (j job) command(launch Launch, sessions string) (command launcher.Command, err error) {
	s := j.session
	command = s.Site.Command(cmp.Or(launch.Agent.GetProgram(), j.Name))
	if launch.Folder, err = os.MkdirTemp(filepath.Dir(s.Site.Artifacts), j.Name); err != nil {
		return command, err
	}
	command.Env = append(j.environment(command.Env, s.Assignment), TokenVariable+"="+launch.ProxyToken)
	if !launch.Probe {
		var env []string
		launch.Servers, env = servers(launch.Agent.GetServers(), s.ServerURL, launch.ProxyURL)
		command.Env = append(command.Env, env...)
	}
	for _, variable := range command.Env {
		name, _, _ := strings.Cut(variable, "=")
		launch.Variables = append(launch.Variables, name)
	}
	launch.Dir = command.Dir
	plan := j.Plan(launch)
	command.Args, command.Env = append(command.Args, plan.Args...), append(command.Env, plan.Env...)
	for name, content := range plan.Files {
		err = errors.Join(err, os.WriteFile(filepath.Join(launch.Folder, name), []byte(content), 0o600))
	}
	if sessions != "" {
		err = errors.Join(err, os.Symlink(sessions, filepath.Join(launch.Folder, j.Sessions)))
	}
	if err != nil || command.Sandbox == nil {
		return command, err
	}
	sandbox := *command.Sandbox
	sandbox.Writable = append(slices.Clone(sandbox.Writable), launch.Folder)
	command.Sandbox = &sandbox
	return command, launcher.Own(launch.Folder)
}
