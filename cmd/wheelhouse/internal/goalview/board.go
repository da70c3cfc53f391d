package goalview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

const (
	widestName = 28
	barWidth   = 16
	// boardFrame is the height of the live board without its rows.
	boardFrame = 5
)

// row is how one item of the plan, or one step outside it, stands.
type row struct {
	// mark is empty for work under way, which spins.
	mark                string
	tone                term.Style
	name, doing, detail string
	// rank is the lowest for the rows that matter most.
	rank int
}

// Board is the live view of a goal. A note replaces what the goal says that it is doing.
func (v View) Board(s State, note string) screen.Live {
	g := s.GetGoal()
	rows := v.rows(s)
	return func(out *term.Printer, f screen.Frame) {
		out.Blank()
		shown := fit(rows, max(1, f.Height-boardFrame))
		v.printRows(out, shown, f.Spinner)
		if hidden := len(rows) - len(shown); hidden > 0 {
			out.Printf("  %v", term.Faint(v.Say.Sprintf("… and %d more", hidden)))
		}
		if len(rows) > 0 {
			out.Blank()
		}
		done := Merged(g)
		all := len(g.GetPlan())
		facts := dots(phrase.If(all > 0, v.Say.Sprintf("%d/%d merged", done, all)), v.Spent(g), Clock(time.Since(g.GetCreateTime().AsTime())))
		filled := barWidth * done / max(all, 1)
		out.Printf("  %v%v %s  %v", term.Good(strings.Repeat("━", filled)), term.Faint(strings.Repeat("─", barWidth-filled)), facts,
			term.Faint(v.Say.Word("Ctrl-C detaches")))
		if note != "" {
			out.Printf("  %v %v", term.Warn(f.Spinner), term.Warn(note))
		}
	}
}

// Tasks prints how each item of the plan stands.
func (v View) Tasks(out *term.Printer, s State) { v.printRows(out, v.rows(s), "▸") }

// fit keeps the rows that matter most, in their order.
func fit(rows []row, room int) []row {
	rows = slices.Clone(rows)
	for len(rows) > room {
		least := 0
		for i, r := range rows {
			if r.rank >= rows[least].rank {
				least = i
			}
		}
		rows = slices.Delete(rows, least, least+1)
	}
	return rows
}

func (v View) printRows(out *term.Printer, rows []row, spinner string) {
	var names, doings int
	for _, r := range rows {
		names = max(names, min(ansi.StringWidth(r.name), widestName))
		doings = max(doings, ansi.StringWidth(r.doing))
	}
	for _, r := range rows {
		name := screen.Pad(ansi.Truncate(term.Line(r.name), widestName, "…"), names)
		out.Printf("  %v %s  %v  %v", r.tone(cmp.Or(r.mark, spinner)), name, r.tone(screen.Pad(r.doing, doings)), term.Faint(r.detail))
	}
}

func (v View) rows(s State) []row {
	var rows, steps []row
	byItem := map[string][]*v1.Task{}
	for _, task := range s.GetTasks() {
		if item := task.GetPart().GetItem(); item != "" {
			byItem[item] = append(byItem[item], task)
		} else if isOpen(task) {
			steps = append(steps, v.working(row{name: v.Say.Word("goal")}, task))
		}
	}
	for _, item := range s.GetGoal().GetPlan() {
		rows = append(rows, v.itemRow(s.GetGoal(), item, byItem[item.GetId()]))
	}
	return append(rows, steps...)
}

func (v View) itemRow(g *v1.Goal, item *v1.PlanItem, tasks []*v1.Task) row {
	var build, open *v1.Task
	var cost int64
	var attempts int
	var unpriced bool
	for _, task := range tasks {
		cost += task.GetCostNanos()
		unpriced = unpriced || task.GetUnpriced()
		if task.GetPart().GetKind() == v1.Part_build {
			build = task
			attempts += len(task.GetAttempts())
		}
		if isOpen(task) {
			open = task
		}
	}
	r := row{name: item.GetId(), detail: dots(phrase.If(attempts > 1, v.Say.Sprintf("attempt %d", attempts)), view.KnownCost(cost, unpriced))}
	switch {
	case item.GetStatus() == v1.PlanItem_merged:
		r.mark = "✓"
		r.tone = term.Good
		r.doing = v.Say.Word("merged")
		r.rank = 2
		r.detail = dots(v.worker(build.GetWorker()), r.detail, v.proof(build))
	case item.GetStatus() == v1.PlanItem_skipped:
		r.mark = "–"
		r.tone = term.Faint
		r.doing = v.Say.Word("skipped")
		r.rank = 2
	case open != nil:
		return v.working(r, open)
	default:
		needs := slices.DeleteFunc(slices.Clone(item.GetAfter()), func(id string) bool {
			return slices.ContainsFunc(g.GetPlan(), func(i *v1.PlanItem) bool { return i.GetId() == id && i.GetStatus() >= v1.PlanItem_merged })
		})
		r.mark = "○"
		r.tone = term.Faint
		r.doing = v.Say.Word("pending")
		r.rank = 1
		r.detail = dots(phrase.If(len(needs) > 0, v.Say.Word("after")+" "+strings.Join(needs, ", ")), r.detail)
	}
	return r
}

func (v View) working(r row, task *v1.Task) row {
	switch task.GetStatus() {
	case v1.Task_blocked:
		r.mark = "✗"
		r.tone = term.Bad
		r.doing = v.Say.Word("blocked")
		r.detail = dots(r.detail, task.GetReason())
	case v1.Task_queued:
		r.mark = "◌"
		r.tone = term.Warn
		r.doing = v.Say.Word("queued")
		r.detail = dots(r.detail, task.GetReason())
	default:
		r.tone = term.Accent
		r.doing = v.doing(task)
		r.detail = dots(v.worker(task.GetWorker()), r.detail)
	}
	return r
}

func (v View) doing(task *v1.Task) string {
	switch task.GetPart().GetKind() {
	case v1.Part_define:
		return v.Say.Word("setting the check")
	case v1.Part_plan:
		return v.Say.Word("planning")
	case v1.Part_scout:
		return v.Say.Word("scouting")
	case v1.Part_review:
		return v.Say.Word("reviewing")
	case v1.Part_examine:
		return v.Say.Word("running the check")
	case v1.Part_merge:
		return v.Say.Word("merging")
	default:
		return v.Say.Word("building")
	}
}

// worker names the platform where no worker ran.
func (v View) worker(name string) string { return cmp.Or(name, v.Say.Word("platform")) }

func (v View) proof(task *v1.Task) string {
	switch task.GetProof() {
	case v1.Result_check:
		return v.Say.Word("proven by its check")
	case v1.Result_new_test:
		return v.Say.Word("proven by a new test")
	case v1.Result_gate_mended:
		return v.Say.Word("it mended the gate")
	case v1.Result_review:
		return v.Say.Word("accepted on review")
	default:
		return v.Say.Word("unproven")
	}
}
