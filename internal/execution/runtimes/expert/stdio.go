package expert

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
)

// start runs a server in the sandbox, and talks to it on its standard input and output.
func start(ctx context.Context, s *runtimes.Session, label, run string) (*Server, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close())
	}
	said := redact.NewBuffer(0, 400)
	stderr := s.Transcript.Stream(v1.TranscriptEntry_stderr, said)
	command := s.Site.Command("sh", "-c", run)
	command.Stdin = stdin
	command.Stdout = stdout
	command.Stderr = stderr
	process, err := launcher.Start(ctx, command)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), requests.Close(), replies.Close(), stdout.Close())
	}
	ended := make(chan struct{})
	go func() {
		<-process.Done()
		stderr.End()
		close(ended)
		_, _ = stdin.Close(), stdout.Close()
	}()
	server := &Server{label: label, transcript: s.Transcript}
	server.stop = func() {
		_, _ = requests.Close(), replies.Close()
		process.Stop()
		<-ended
	}
	server.lastFailure = func() runtimes.Unavailable {
		select {
		case <-ended:
			exit, _ := process.Wait() // The exit describes the failure.
			return runtimes.Unavailable{Detail: runtimes.Describe(exit) + "; " + cmp.Or(oneLine(said.String()), "it printed nothing")}
		case <-time.After(200 * time.Millisecond): // A broken pipe can be noticed just before the exit is.
			return runtimes.Unavailable{}
		}
	}
	return server.open(ctx, &mcp.IOTransport{Reader: replies, Writer: requests})
}
