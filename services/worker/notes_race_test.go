package worker

import (
	"bytes"
	"context"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
)

// contested is a memory in which another host saves rival just before the first swap.
type contested struct{ content, rival []byte }

func (c *contested) Get(context.Context, string) ([]byte, error) { return c.content, nil }

func (c *contested) Swap(_ context.Context, _ string, old, content []byte) (bool, error) {
	if c.rival != nil {
		c.content, c.rival = c.rival, nil
	}
	if !bytes.Equal(old, c.content) {
		return false, nil
	}
	c.content = content
	return true, nil
}

func TestNotesThatAnotherHostSavesMeanwhileAreKept(t *testing.T) {
	t.Parallel()
	f := setup(t, project)
	rival, err := notes{"theirs": []byte("1")}.archive()
	must(t, err)
	a := f.assign("echo 2 > $WHEELHOUSE_NOTES/mine", "", "")
	a.Pod.Repo = ""
	transcript := runtimes.NewTranscript(redact.ForAssignment(a), func([]*v1.TranscriptEntry) {})
	defer transcript.Close()
	j := f.host.newJob(a, transcript, func(context.Context) error { return nil }, &contested{rival: rival})
	defer j.close()
	j.run(t.Context())
	if kept, _, err := j.getNotes(t.Context()); err != nil || string(kept["theirs"]) != "1" || string(kept["mine"]) != "2\n" {
		t.Errorf("the notes are %q, %v; want both hosts'", kept, err)
	}
}
