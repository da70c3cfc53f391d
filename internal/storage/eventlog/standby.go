package eventlog

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"wheelhouse/internal/domain/org"
)

// ErrNotTaken reports that a standby ended without its command taking effect.
var ErrNotTaken = errors.New("no batch took the command")

// Standby is a command that waits to join the first batch, of any org, that leaves work which can start.
// A claim made that way commits with the event that called for it, and so saves a whole transaction.
type Standby struct {
	Command
	// Wants says whether an org that has such work will do. It must be quick.
	Wants func(*org.State) bool
	// Since is what Openings returned before the caller last looked for work itself.
	Since Openings
}

// Openings is closed when a batch has left work that can start, and no standby has taken it.
type Openings <-chan struct{}

// Openings returns the signal for the next such batch of an org or, if orgID is empty, of any.
func (l *Log) Openings(orgID string) Openings {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.openings[orgID] == nil {
		l.openings[orgID] = make(chan struct{})
	}
	return l.openings[orgID]
}

// Opened says that an org has work that can start. Every standby that would take it ends, so that its caller looks for it.
func (l *Log) Opened(orgID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, key := range []string{"", orgID} {
		if signal := l.openings[key]; signal != nil {
			close(signal)
			delete(l.openings, key)
		}
	}
}

// StandBy waits until a batch has run the command, and fills in reply. If ctx ends or s.Since is closed before a batch
// takes it, or that batch fails, it returns ErrNotTaken. It never returns while the outcome is open.
func (l *Log) StandBy(ctx context.Context, s Standby, reply proto.Message) error {
	j := &job{command: &s.Command, wants: s.Wants, done: make(chan struct{})}
	l.mu.Lock()
	l.standbys = append(l.standbys, j)
	l.mu.Unlock()
	select {
	case <-j.done:
	case <-s.Since:
	case <-ctx.Done():
	}
	if l.takeStandby(func(other *job) bool { return other == j }) != nil {
		return ErrNotTaken
	}
	if <-j.done; j.err != nil {
		return j.err
	}
	return proto.Unmarshal(j.reply, reply)
}

// takeStandby removes and returns the one that has waited longest of those that match, or nil.
func (l *Log) takeStandby(match func(*job) bool) *job {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.standbys, match)
	if i < 0 {
		return nil
	}
	j := l.standbys[i]
	l.standbys = slices.Delete(l.standbys, i, i+1)
	return j
}

// board runs standbys while the batch has work for them.
func (w *writer) board(b *batch) error {
	for b.state.CanStart(w.Now()) {
		j := w.takeStandby(func(j *job) bool { return j.wants(b.state) })
		if j == nil {
			return nil
		}
		w.riders = append(w.riders, j)
		if err := w.decide(b, j); err != nil {
			return err
		}
	}
	return nil
}
