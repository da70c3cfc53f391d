package eventlog

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/telemetry"
)

const (
	maxBatch = 512
	maxQueue = 20_000
	// idleTime is how long an unused state stays in memory.
	idleTime     = 2 * time.Minute
	batchTimeout = time.Minute
)

// ErrBusy reports that one org's queue is full.
var ErrBusy = fault.New(fault.Unavailable, "the org has %d requests waiting, which is the limit; slow down and try again", maxQueue)

// job is a command, a view, or something that needs the writer to itself.
type job struct {
	ctx     context.Context
	command *Command
	// creates names the org, if the command is its first.
	creates string
	// wants is set if the command is a standby's.
	wants func(*org.State) bool
	view  func(*org.State) error
	alone func(*writer) error

	// The writer sets these, then closes done.
	reply []byte
	err   error
	done  chan struct{}
}

// writer serves one org.
type writer struct {
	*Log
	orgID string
	wake  chan struct{}

	// Guarded by Log.mu.
	queue    []*job
	watchers map[*Watcher]struct{}

	// The rest belongs to the writer's goroutine. replica is nil until it is loaded.
	replica *replica
	random  *rand.Rand
	// riders are the standbys that the batch under way has taken.
	riders []*job
}

func (w *writer) enqueue(j *job) error {
	if len(w.queue) >= maxQueue {
		return ErrBusy
	}
	w.queue = append(w.queue, j)
	chans.Signal(w.wake)
	return nil
}

func (w *writer) run() {
	idle := time.NewTimer(idleTime)
	defer idle.Stop()
	for {
		select {
		case <-w.wake:
			for jobs := w.take(); len(jobs) > 0; jobs = w.take() {
				w.serve(jobs)
			}
			// A request for an org that does not exist must not leave a writer behind.
			if w.replica == nil && w.retire() {
				return
			}
		case <-idle.C:
			if w.retire() {
				return
			}
		case <-w.ctx.Done():
			for jobs := w.take(); len(jobs) > 0; jobs = w.take() {
				answer(jobs, errClosed)
			}
			return
		}
		idle.Reset(idleTime)
	}
}

func (w *writer) take() []*job {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := min(len(w.queue), maxBatch)
	jobs := w.queue[:n:n]
	if w.queue = w.queue[n:]; len(w.queue) == 0 {
		w.queue = nil
	}
	return jobs
}

func (w *writer) retire() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) > 0 || len(w.watchers) > 0 {
		return false
	}
	delete(w.writers, w.orgID)
	return true
}

// answer ends jobs. With a nil error each keeps its own.
func answer(jobs []*job, err error) {
	for _, j := range jobs {
		if err != nil {
			j.err = err
		}
		close(j.done)
	}
}

func (w *writer) serve(jobs []*job) {
	var commands, views []*job
	for _, j := range jobs {
		switch {
		case j.ctx.Err() != nil:
			answer([]*job{j}, j.ctx.Err())
		case j.command != nil:
			commands = append(commands, j)
		case j.view != nil:
			views = append(views, j)
		default:
			answer([]*job{j}, w.closedOr(telemetry.Guard(func() error { return j.alone(w) })))
		}
	}
	// Every job here was waiting before the batch locked the head, so after a commit the state is fresh enough for it.
	if fresh := len(commands) > 0 && w.write(commands, true); !fresh && len(views) > 0 {
		if err := w.refresh(); err != nil {
			answer(views, w.closedOr(err))
			return
		}
	}
	for _, j := range views {
		answer([]*job{j}, telemetry.Guard(func() error { return j.view(w.replica.state) }))
	}
}

// write commits commands and answers them. It reports whether the state is loaded and fresh.
func (w *writer) write(jobs []*job, standbys bool) bool {
	err := telemetry.Guard(func() error { return w.commit(jobs, standbys) })
	if err == nil {
		answer(jobs, nil)
		return true
	}
	w.forget()
	err = w.closedOr(err)
	alone := len(jobs)+len(w.riders) == 1
	answer(w.riders, ErrNotTaken)
	w.riders = nil
	if kind := fault.KindOf(err); alone || kind == fault.Unavailable || kind == fault.Corrupt || errors.Is(err, ErrNoOrg) {
		answer(jobs, err)
		return false
	}
	for j := range slices.Chunk(jobs, 1) {
		w.write(j, false)
	}
	return false
}

func (w *writer) refresh() error {
	ctx, cancel := context.WithTimeout(w.ctx, w.patience())
	defer cancel()
	err := telemetry.Guard(func() error {
		// Mostly nobody else has written, and one round trip shows it.
		if r := w.replica; r != nil {
			head, err := headOf(w.Store.Head(ctx, w.orgID))
			if err != nil || head.Sequence == r.state.Sequence && bytes.Equal(head.Hash, r.hash) && head.Dormant == r.state.Dormant {
				return err
			}
		}
		return w.Store.In(ctx, w.orgID, func(tx *store.Tx) error {
			head, err := headOf(tx.Head(ctx))
			if err != nil {
				return err
			}
			return w.catchUp(ctx, tx, head)
		})
	})
	if err != nil {
		w.forget()
	}
	return err
}

// patience is the time allowed for a transaction. Loading a long log that has no snapshot takes a while.
func (w *writer) patience() time.Duration {
	if w.replica == nil {
		return time.Hour
	}
	return batchTimeout
}

// catchUp brings the state to the head, from a snapshot if it is not loaded.
func (w *writer) catchUp(ctx context.Context, tx *store.Tx, head store.Head) error {
	if w.replica != nil {
		w.replica.state.Dormant = head.Dormant
		return w.replica.follow(ctx, tx, head, w.tell)
	}
	loaded, err := load(ctx, tx, w.orgID, head)
	if err != nil {
		if fault.KindOf(err) == fault.Corrupt || errors.Is(err, org.ErrUnknownEvent) {
			w.Logger.Error("cannot serve an org", "org", w.orgID, "error", err)
		}
		return err
	}
	w.replica, loaded.state.Dormant = loaded, head.Dormant
	w.tellAll()
	return nil
}

// forget drops a state that may hold what was never committed.
func (w *writer) forget() {
	if w.replica != nil {
		w.replica = nil
		w.tellAll()
	}
}

func (w *writer) closedOr(err error) error {
	if err != nil && w.ctx.Err() != nil {
		return errClosed
	}
	return err
}
