package worker

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/steps"
	"wheelhouse/internal/execution/tty"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/wire/client"
	"wheelhouse/internal/wire/workspace"
)

// workspacesEvery finds the sessions whose event was lost, or that were another host's until its activation ended.
const workspacesEvery = 2 * time.Second

// serveWorkspaces runs the sessions that admins open in workers' workspaces. They take no slot.
func (s *Service) serveWorkspaces(ctx context.Context, host *host) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opened := make(chan struct{}, 1)
	running.Go(func() {
		for ticks := time.Tick(workspacesEvery); ctx.Err() == nil; {
			limited, cancel := context.WithTimeout(ctx, callTimeout)
			claim, _ := s.Hub.Workspace.ClaimWorkspace(limited, &v1.ClaimWorkspaceRequest{Host: host.id}) // claimLoop tells of an outage.
			cancel()
			if claim.GetTicket() != "" {
				running.Go(func() { s.serveWorkspace(ctx, host, claim) })
				continue
			}
			select {
			case <-ctx.Done():
			case <-opened:
			case <-ticks:
			}
		}
	})
	if s.Dedicated {
		<-ctx.Done()
		return nil
	}
	return s.Bus.Watch(ctx, []string{"workspace.opened"}, func(string, []byte) { chans.Signal(opened) })
}

// session is an admin's visit to a workspace. It is a job with no activation.
type session struct {
	*job
	socket *workspace.Socket
	// frames has the visitor's.
	frames chan *v1.WorkspaceFrame
}

func (s *Service) serveWorkspace(service context.Context, host *host, claim *v1.ClaimWorkspaceResponse) {
	assignment := claim.GetAssignment()
	logger := s.Logger.With("org", assignment.GetOrgId(), "worker", assignment.GetWorker().GetName())
	socket, err := workspace.Dial(service, nil, s.ServerURL, claim.GetTicket())
	if err != nil {
		logger.Warn("cannot join a workspace's session", "error", err)
		return
	}
	ctx, end := context.WithCancelCause(context.WithoutCancel(service))
	defer context.AfterFunc(service, func() { end(errStopping) })()
	transcript := runtimes.NewTranscript(redact.ForAssignment(assignment), func(entries []*v1.TranscriptEntry) {
		for _, entry := range entries {
			logger.Warn("in a workspace: " + entry.GetBody())
			_ = socket.Send(workspace.Warning(entry.GetBody()))
		}
	})
	v := &session{job: host.newJob(assignment, transcript, nil, sessionMemory{s.Hub, assignment}), socket: socket, frames: make(chan *v1.WorkspaceFrame)}
	var receiving sync.WaitGroup
	receiving.Go(func() { end(v.receive(ctx)) })

	end(v.serve(ctx))
	transcript.Close()
	last := workspace.Ended(context.Cause(ctx))
	last.GetEnded().Reason = v.redactor.String(last.GetEnded().GetReason())
	v.send(last)
	socket.Close()
	receiving.Wait()
	v.close()
	chans.Signal(s.tidy) // The worker may have been fired while its folder was in use.
}

// send leaves it to receive to notice that the socket has closed.
func (v *session) send(frame *v1.WorkspaceFrame) { _ = v.socket.Send(frame) }

func (v *session) receive(ctx context.Context) error {
	for {
		frame, err := v.socket.Receive()
		if err != nil {
			return err
		}
		if frame.GetEnded() != nil {
			return workspace.End{WorkspaceFrame_Ended: frame.GetEnded()}
		}
		select {
		case v.frames <- frame:
		case <-ctx.Done():
		}
	}
}

// serve returns why the session has ended, once all its processes have.
func (v *session) serve(ctx context.Context) error {
	// What comes before there is a terminal is dropped, so that the visitor's leaving is not held up behind it.
	preparing, prepared := context.WithCancel(ctx)
	var dropping sync.WaitGroup
	dropping.Go(func() { v.obey(preparing, func(*v1.WorkspaceFrame) {}) })
	site, opened, err := v.prepare(ctx)
	prepared()
	dropping.Wait()
	if err != nil {
		return err
	}
	ended := v.runTerminal(ctx, site)
	if err := v.saveNotes(ctx, site, opened); err != nil && !refused(err) {
		v.transcript.Notef("The changes to the notes are lost: %v", err)
	}
	return ended
}

func (v *session) obey(ctx context.Context, do func(*v1.WorkspaceFrame)) {
	for {
		select {
		case frame := <-v.frames:
			do(frame)
		case <-ctx.Done():
			return
		}
	}
}

// prepare makes the site that an activation would get. Its working copy is not one of the worker's slots, whose paths agents'
// conversations are keyed by.
func (v *session) prepare(ctx context.Context) (*runtimes.Site, notes, error) {
	if err := cmp.Or(v.mayRun(), v.host.needRoom("")); err != nil {
		return nil, nil, err
	}
	scratch := v.host.folders.scratch()
	v.remains = append(v.remains, scratch)
	site, err := v.site(filepath.Join(scratch, "work"), filepath.Join(v.workerDir(), "home"))
	if err != nil {
		return nil, nil, err
	}
	if v.repo != "" {
		v.send(workspace.Progress(v1.WorkspaceFrame_Progress_copy, ""))
		// A repository that cannot be reached may be the very thing that the visitor has come to look into.
		if err := v.copyBase(ctx, site); err != nil && ctx.Err() == nil {
			v.send(workspace.Warning("the working copy could not be made: " + v.redactor.String(err.Error())))
		}
	}
	v.send(workspace.Progress(v1.WorkspaceFrame_Progress_sandbox, ""))
	site.Setenv(runtimes.NotesFolder, site.Notes)
	if v.assignment.GetWorker().GetDesktop() != nil {
		site.Setenv(steps.DisplaySocketVariable, site.DisplaySocket)
	}
	opened, err := v.openNotes(ctx, site)
	return site, opened, err
}

func (v *session) copyBase(ctx context.Context, site *runtimes.Site) error {
	base, err := v.fetch(ctx, v.assignment.GetPod().GetBase())
	if err != nil {
		return err
	}
	submodules, err := v.submodules(ctx, base, base)
	if err != nil {
		return err
	}
	if err := v.pod.mirror.Checkout(ctx, base, v.copyAt(site)); err != nil {
		return err
	}
	return v.pod.mirror.Populate(ctx, v.copyAt(site), submodules)
}

func (v *session) runTerminal(ctx context.Context, site *runtimes.Site) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command, complaints := site.Command(tty.Args(v.assignment.GetWorker().GetName())...), runtimes.NewOutput()
	input, toTerminal := io.Pipe()
	fromTerminal, output := io.Pipe()
	command.Stdin, command.Stdout, command.Stderr = input, output, complaints
	process, err := launcher.Start(ctx, command)
	if err != nil {
		return fmt.Errorf("cannot start the terminal: %w", err)
	}
	screen := &screen{session: v, own: site.DisplaySocket}
	var running sync.WaitGroup
	running.Go(func() {
		<-process.Done()
		_, _ = output.Close(), input.Close()
	})
	running.Go(func() {
		defer screen.close()
		v.obey(ctx, func(frame *v1.WorkspaceFrame) {
			if !screen.obey(ctx, frame) {
				_ = tty.Write(toTerminal, frame) // It fails only once the terminal has gone.
			}
		})
	})

	var ended error
	for frames, announcing := bufio.NewReader(fromTerminal), false; ended == nil; {
		frame, err := tty.Read(frames)
		if err != nil {
			break
		}
		switch {
		case frame.GetEnded() != nil:
			ended = workspace.End{WorkspaceFrame_Ended: frame.GetEnded()}
		case frame.GetDisplays() != nil && !announcing:
			announcing = true
			running.Go(func() { screen.announce(ctx, frame.GetDisplays().GetFailure()) })
		case frame.GetProgress().GetStep() == v1.WorkspaceFrame_Progress_ready:
			v.send(workspace.Progress(v1.WorkspaceFrame_Progress_ready, v.host.id))
		default:
			v.send(frame)
		}
	}
	_ = fromTerminal.Close()
	cancel()
	running.Wait()
	if exit, _ := process.Wait(); ended == nil {
		return fmt.Errorf("the terminal %s %.500s", runtimes.Describe(exit), complaints.String())
	}
	return ended
}

// sessionMemory is what the hub keeps for a session's worker.
type sessionMemory struct {
	hub        *client.Client
	assignment *v1.Assignment
}

func (m sessionMemory) Get(ctx context.Context, name string) ([]byte, error) {
	reply, err := m.hub.Workspace.GetWorkspaceMemory(ctx, &v1.GetWorkspaceMemoryRequest{
		Org: m.assignment.GetOrgId(), Workspace: m.assignment.GetWorkspace(), Name: name,
	})
	return reply.GetContent(), err
}

func (m sessionMemory) Swap(ctx context.Context, name string, old, content []byte) (bool, error) {
	sum := sha256.Sum256(old)
	reply, err := m.hub.Workspace.SetWorkspaceMemory(ctx, &v1.SetWorkspaceMemoryRequest{
		Org: m.assignment.GetOrgId(), Workspace: m.assignment.GetWorkspace(), Name: name, Content: content, Replaces: sum[:],
	})
	return err == nil && !reply.GetChanged(), err
}
