package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/support/retry"
	"wheelhouse/internal/wire/client"
)

var reconnectPauses = retry.Backoff{First: 250 * time.Millisecond, Longest: 250 * time.Millisecond}

// ErrStreamClosed says that a stream ended, though what it follows has not.
var ErrStreamClosed = errors.New("the hub closed the stream")

// Follow calls session again whenever it loses the hub, until ctx ends, and returns any other error. A session resumes from
// its own cursor and calls heard at each reply. Until the first reply it tries only for --patience, unless hubKnown says that
// the hub has answered before.
func (a *App) Follow(ctx context.Context, hubKnown bool, session func(heard func()) error) error {
	lost := false
	deadline := time.Now().Add(a.patience)
	heard := func() {
		hubKnown = true
		if lost {
			a.Err.Printf("%v", term.Faint("The hub is back."))
		}
		lost = false
	}
	err := retry.Do(ctx, reconnectPauses, func(int) error {
		err := session(heard)
		switch {
		case ctx.Err() != nil || err == nil || !HubLost(err) || !hubKnown && time.Now().After(deadline):
			return retry.Stop(err)
		case hubKnown && !lost:
			lost = true
			a.Err.Printf("%v", term.Faint("Lost the hub. Waiting for it to come back (`wheelhouse up` starts it)."))
		}
		return err
	})
	return cmp.Or(ctx.Err(), err)
}

// HubLost reports whether an error means a broken connection or a hub that is stopping, as opposed to a refusal.
func HubLost(err error) bool {
	failure, ok := errors.AsType[*connect.Error](err)
	return errors.Is(err, ErrStreamClosed) || client.Transient(err) ||
		ok && (!failure.IsRemote() || failure.Code() == connect.CodeCanceled)
}

// UntilInterrupted returns err, or nil if ctx has ended. It is for commands that only Ctrl-C ends.
func UntilInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil // The error is the interrupt.
	}
	return err
}
