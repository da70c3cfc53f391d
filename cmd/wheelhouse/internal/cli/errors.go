package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/certs"
)

// The exit codes.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// ErrReported ends a command with exit code 1 and no message, when it has already printed what went wrong.
var ErrReported = errors.New("already reported")

type usageError struct{ error }

// Usagef returns an error that says that the command line itself is wrong. It gives exit code 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func (a *App) exit(ctx context.Context, cmd *cobra.Command, err error) int {
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, ErrReported):
		return exitFailure
	case misused || !a.started:
		a.fail(err.Error())
		a.Err.Printf("%v", term.Faint(fmt.Sprintf("Usage: %s (see `%s --help`)", usageLine(cmd), cmd.CommandPath())))
		return exitUsage
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || connect.CodeOf(err) == connect.CodeCanceled):
		a.fail("interrupted")
	default:
		a.fail(a.explain(err))
	}
	return exitFailure
}

func (a *App) fail(text string) {
	first, rest, _ := strings.Cut(text, "\n")
	a.Err.Printf("%v %s", term.Bad("error:"), first)
	a.Err.Block("  ", rest)
}

// explain describes a failed call for people, and adds the remedy where the hub cannot know it.
func (a *App) explain(err error) string {
	failure, ok := errors.AsType[*connect.Error](err)
	if !ok || a.hub == nil {
		return err.Error()
	}
	text := cmp.Or(failure.Message(), failure.Code().String())
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		return fmt.Sprintf("cannot reach the hub at %s (%v)\nStart it with `wheelhouse up`, or name another with --server.",
			a.settings.Server, network.Err)
	}
	switch {
	case certs.Unverified(err) != nil:
		return fmt.Sprintf("the certificate of %s cannot be trusted (%v)\nUse a name that it has, and give its authority with --ca-file.",
			a.settings.Server, certs.Unverified(err))
	case !failure.IsRemote():
		return fmt.Sprintf("no proper answer came from %s (%s)\nCheck that this is a hub's address, with https:// if it has TLS, and that `wheelhouse up` is running.",
			a.settings.Server, text)
	case failure.Code() == connect.CodeUnauthenticated:
		return text + "\nGive a valid one with --token or WHEELHOUSE_TOKEN. The operator's is operator.token in the hub's data folder."
	case failure.Code() == connect.CodeUnimplemented:
		return text + "\nCheck that " + a.settings.Server + " is a hub, and as new as this command."
	}
	for _, problem := range Problems(err) {
		if !strings.Contains(text, problem.GetMessage()) {
			text += "\n" + problemText(problem)
		}
	}
	return text
}

// Problems returns the mistakes that the hub found in a chart.
func Problems(err error) []*v1.Problem {
	failure, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return nil
	}
	var problems []*v1.Problem
	for _, detail := range failure.Details() {
		message, _ := connectproto.UnmarshalErrorDetail(detail) // A detail of an unknown type is no Problem.
		if problem, ok := message.(*v1.Problem); ok {
			problems = append(problems, problem)
		}
	}
	return problems
}

func problemText(problem *v1.Problem) string {
	if len(problem.GetPath()) == 0 {
		return problem.GetMessage()
	}
	return strings.Join(problem.GetPath(), ".") + ": " + problem.GetMessage()
}

// Fail prints an error as the end of a run would.
func (a *App) Fail(err error) { a.fail(a.explain(err)) }
