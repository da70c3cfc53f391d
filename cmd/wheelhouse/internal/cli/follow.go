package cli

import (
	"context"
	"errors"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/wire/client"
)

const reconnectPause = 250 * time.Millisecond

// errCutShort says that a stream ended, though what it follows has not.
var errCutShort = errors.New("the hub closed the stream")

// follow runs session again whenever it loses the hub, for as long as it takes. A session resumes from its own cursor
// and calls heard at each reply. Until the hub is known to have been there, it waits only for --patience.
func (a *App) follow(ctx context.Context, hubKnown bool, session func(heard func()) error) error {
	lost, deadline := false, time.Now().Add(a.patience)
	heard := func() {
		if hubKnown = true; lost {
			a.Err.Printf("%v", term.Faint("The hub is back."))
		}
		lost = false
	}
	for {
		err := session(heard)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil || !hubLost(err) || !hubKnown && time.Now().After(deadline):
			return err
		case hubKnown && !lost:
			lost = true
			a.Err.Printf("%v", term.Faint("Lost the hub. Waiting for it to come back (`wheelhouse up` starts it)."))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(reconnectPause):
		}
	}
}

// hubLost tells a broken connection or a hub that is stopping from a refusal.
func hubLost(err error) bool {
	failure, ok := errors.AsType[*connect.Error](err)
	return errors.Is(err, errCutShort) || client.Transient(err) ||
		ok && (!failure.IsRemote() || failure.Code() == connect.CodeCanceled)
}

// untilInterrupted makes an interrupt the ordinary end of a command that has no other.
func untilInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil // The error is the interrupt.
	}
	return err
}
