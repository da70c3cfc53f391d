package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/agent"
	"wheelhouse/internal/support/redact"
)

// The most bytes of each that a prompt quotes.
const (
	maxConventions = 32 << 10
	maxFileList    = 12 << 10
	maxDiff        = 128 << 10
)

// advise asks the worker for one of a goal's answers, in a working copy whose changes are dropped.
func (j *job) advise(ctx context.Context) error {
	part := j.task.GetPart()
	base, err := j.base(ctx)
	var commit, appendix string
	switch {
	case err != nil, part.GetKind() == v1.Part_scout:
	case part.GetKind() == v1.Part_review:
		base, commit = part.GetSubjectBase(), part.GetSubjectCommit()
		if err = j.obtain(ctx, commit, v1.Result_gate_red); err == nil {
			appendix, err = j.diff(ctx, base, commit)
		}
	default:
		appendix, err = j.fileList(ctx, base)
	}
	if err != nil {
		return err
	}
	j.result.BaseCommit = base
	if appendix != "" {
		// A small model goes on with whatever it read last.
		j.task.Text += appendix + "\nEnd your reply with the JSON object that was asked for above.\n"
	}
	desk, err := j.openDesk(ctx, base, cmp.Or(commit, base))
	if err == nil {
		err = j.runWorker(ctx, desk)
	}
	if err == nil && strings.TrimSpace(j.answer) == "" {
		return errNoAnswer
	}
	return err
}

// room lowers a limit in bytes to so many for each token of the model's context. Text has three or four.
func (j *job) room(limit int, perToken float64) int {
	if window := j.assignment.GetModel().GetContextTokens(); window > 0 {
		return min(limit, int(float64(window)*perToken))
	}
	return limit
}

// show returns the difference between two commits, as far as it fits a buffer.
func (j *job) show(ctx context.Context, from, to string, buffer *redact.Buffer) (string, error) {
	w := j.redactor.Writer(buffer)
	err := j.pod.mirror.Show(ctx, from, to, w)
	_ = w.Close() // A buffer never fails.
	return buffer.String(), err
}

func (j *job) diff(ctx context.Context, base, commit string) (string, error) {
	room := j.room(maxDiff, 1)
	diff, err := j.show(ctx, base, commit, redact.NewBuffer(room+1, 0))
	note := ""
	if len(diff) > room {
		diff, _ = redact.Cut(diff, room)
		note = fmt.Sprintf("It is too long to give whole. Read the rest before you accept it, with `git diff %s HEAD -- FILE`.\n", base)
	}
	return "\n## The diff\n" + agent.Data(cmp.Or(diff, "(Nothing was changed.)")) + "\n" + note, err
}

// fileList gives the files nearest the root, if not all fit.
func (j *job) fileList(ctx context.Context, commit string) (string, error) {
	paths, err := j.pod.mirror.Paths(ctx, commit)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	fit := 0
	for room := j.room(maxFileList, 0.25); fit < len(paths) && room > len(paths[fit]); fit++ {
		room -= len(paths[fit]) + 1
	}
	slices.Sort(paths[:fit])
	list := "\n## The repository's files\n" + agent.Data(j.redactor.String(strings.Join(paths[:fit], "\n"))) + "\n"
	if fit < len(paths) {
		list += fmt.Sprintf("There are %d more, which `git ls-files` lists.\n", len(paths)-fit)
	}
	return list, err
}

// conventions returns what a commit's AGENTS.md and CLAUDE.md say. One is often a link to the other.
func (j *job) conventions(ctx context.Context, commit string) (string, error) {
	var all string
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		text, err := j.pod.mirror.Text(ctx, commit, name)
		if err != nil {
			return "", fmt.Errorf("read %s: %w", name, err)
		}
		text = strings.TrimSpace(j.redactor.String(text))
		if room := j.room(maxConventions, 0.5) / 2; len(text) > room {
			text, _ = redact.Cut(text, room)
			text += "\n(The file has more.)"
		}
		if !strings.Contains(all, text) {
			all += name + ":\n" + text + "\n\n"
		}
	}
	return strings.TrimSpace(all), nil
}
