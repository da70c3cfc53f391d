package activation

import (
	"cmp"
	"context"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// advise asks the worker for one of a goal's answers, in a working copy whose changes are dropped.
func (a *Activation) advise(ctx context.Context) error {
	part := a.Task.GetPart()
	base, err := a.base(ctx)
	var commit, appendix string
	switch {
	case err != nil, part.GetKind() == v1.Part_scout:
	case part.GetKind() == v1.Part_review:
		base, commit = part.GetSubjectBase(), part.GetSubjectCommit()
		if err = a.Repo.Obtain(ctx, commit, v1.Result_gate_red); err == nil {
			appendix, err = quoter{a.Area}.diff(ctx, base, commit)
		}
	default:
		appendix, err = quoter{a.Area}.fileList(ctx, base)
	}
	if err != nil {
		return err
	}
	a.result.BaseCommit = base
	if appendix != "" {
		// A small model goes on with whatever it read last.
		a.Task.Text += appendix + "\nEnd your reply with the JSON object that was asked for above.\n"
	}
	place, err := a.openWorkplace(ctx, base, cmp.Or(commit, base))
	if err == nil {
		err = a.runWorker(ctx, place)
	}
	if err == nil && strings.TrimSpace(a.answer) == "" {
		return errNoAnswer
	}
	return err
}
