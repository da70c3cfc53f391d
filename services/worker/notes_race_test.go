package worker

import (
	"bytes"
	"context"
	"testing"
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
	say := func(run string) string {
		a := f.assign("cd $WHEELHOUSE_NOTES; "+run, "", "")
		a.Pod.Repo = ""
		return f.run(a).GetAnswer()
	}
	theirs := new(contested)
	f.memory = theirs
	say("echo 1 > theirs")
	f.memory = &contested{rival: theirs.content}
	say("echo 2 > mine")
	if got := say("cat theirs mine"); got != "1\n2\n" {
		t.Errorf("the notes are %q; want both hosts'", got)
	}
}
