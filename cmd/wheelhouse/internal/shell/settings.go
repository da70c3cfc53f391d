package shell

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	"wheelhouse/cmd/wheelhouse/internal/words"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/phrase"
)

const maxTeams = 64

func isAuto(word string) bool { return word == "auto" || word == "自动" }

func (sh *shell) onOff(on bool) string {
	if on {
		return sh.say().Word("on")
	}
	return sh.say().Word("off")
}

// toggle reads on or off. With neither it turns the setting over.
func (sh *shell) toggle(argument string, now bool) (bool, error) {
	switch strings.ToLower(argument) {
	case "":
		return !now, nil
	case "on", "开", "开启":
		return true, nil
	case "off", "关", "关闭":
		return false, nil
	}
	return now, errors.New(sh.say().Sprintf("write one of: %s", "on, off"))
}

func (sh *shell) auto(_ context.Context, argument string) error {
	on, err := sh.toggle(argument, !sh.next.GetConfirm())
	sh.next.Confirm = !on
	switch {
	case err != nil:
	case on:
		sh.printLine(sh.say().Word("Plans now go ahead unasked. Consent to spend, and the pod's own approvals, are still asked for."))
	default:
		sh.printLine(sh.say().Word("You will be asked to approve each goal's plan."))
	}
	return err
}

func (sh *shell) verbose(_ context.Context, argument string) (err error) {
	if sh.View.Verbose, err = sh.toggle(argument, sh.View.Verbose); err == nil {
		sh.fields("/verbose", sh.onOff(sh.View.Verbose))
	}
	return err
}

func (sh *shell) language(_ context.Context, argument string) error {
	language, known := words.Parse(argument)
	switch {
	case argument == "" && sh.say() != words.Chinese:
		language = words.Chinese
	case argument != "" && !known:
		return errors.New(sh.say().Sprintf("write one of: %s", "en, zh"))
	}
	sh.View.Say = language
	sh.saved.saveLanguage(language)
	sh.header()
	return nil
}

func (sh *shell) check(_ context.Context, command string) error {
	sh.next.Check = command
	sh.fields(sh.say().Word("Check"), cmp.Or(command, sh.say().Word("the advisor sets it, or you are asked")))
	return nil
}

func (sh *shell) route() string {
	if sh.next.GetRoute() == v1.Goal_route_unspecified {
		return sh.say().Word("chosen from the goal's text")
	}
	return sh.next.GetRoute().String()
}

func (sh *shell) mode(_ context.Context, argument string) error {
	argument = strings.ToLower(argument)
	if argument != "" {
		if !isAuto(argument) && !slices.Contains(routes(), argument) {
			return errors.New(sh.say().Sprintf("write one of: %s", strings.Join(routes(), ", ")))
		}
		sh.next.Route = v1.Goal_Route(v1.Goal_Route_value[argument])
	}
	sh.fields(sh.say().Word("Route"), sh.route())
	return nil
}

// model gives a seat, the builder's unless another is named, once the hub has agreed that a goal could start so.
func (sh *shell) model(ctx context.Context, argument string) error {
	if err := sh.Refresh(ctx); err != nil {
		return err
	}
	given := strings.Fields(argument)
	seats := proto.CloneOf(sh.next.GetSeats())
	if len(given) == 0 {
		sh.listModels()
		return nil
	}
	if len(given) == 1 {
		given = []string{"builder", given[0]}
	}
	var seat *string
	for name, holder := range map[string]*string{"advisor": &seats.Advisor, "builder": &seats.Builder, "escalation": &seats.Escalation, "mechanical": &seats.Mechanical} {
		if given[0] == name || given[0] == words.Chinese.Word(name) {
			seat = holder
		}
	}
	if seat == nil || len(given) > 2 {
		return errors.New(sh.say().Sprintf("write one of: %s", "/model NAME, /model advisor|builder|escalation|mechanical NAME"))
	}
	*seat = phrase.If(!isAuto(given[1]), given[1])
	dryRun := &v1.StartGoalRequest{Org: sh.Org, Pod: sh.Pod.GetName(), Text: "Try the seats", Seats: seats, DryRun: true}
	if _, err := sh.Hub.Goals.StartGoal(ctx, dryRun); err != nil {
		return err
	}
	sh.next.Seats = seats
	sh.fields(sh.say().Word("Seats"), sh.View.Seats(seats))
	return nil
}

func (sh *shell) listModels() {
	say := sh.say()
	var rows []term.Row
	for _, m := range sh.Chart.GetModels() {
		rows = append(rows, term.Row{"  " + m.GetName(), m.GetId(), phrase.If(m.GetTier() != 0, m.GetTier().String()), chart.LaneOf(m)})
	}
	if len(rows) > 0 {
		sh.App.Out.Table([]string{"  " + say.Word("MODEL"), "ID", say.Word("TIER"), say.Word("LANE")}, rows)
		sh.App.Out.Blank()
	}
	sh.fields(say.Word("Seats"), sh.View.Seats(sh.next.GetSeats()))
}

func (sh *shell) agents(ctx context.Context, argument string) error {
	say := sh.say()
	if argument != "" {
		teams, err := strconv.ParseInt(argument, 10, 32)
		if err != nil || teams < 1 || teams > maxTeams {
			return errors.New(say.Sprintf("write a number from 1 to %d", maxTeams))
		}
		sh.next.Teams = int32(teams)
		sh.fields(say.Word("tasks"), say.Sprintf("up to %d at once", teams))
		return nil
	}
	if err := sh.Refresh(ctx); err != nil {
		return err
	}
	status, err := sh.Hub.Orgs.GetStatus(ctx, &v1.GetStatusRequest{Org: sh.Org})
	if err != nil {
		return err
	}
	var rows []term.Row
	for _, worker := range sh.Workers() {
		now, _ := chart.Find("worker", status.GetWorkers(), worker.GetName()) // It may have been fired a moment ago.
		rows = append(rows, term.Row{
			"  " + worker.GetName(), worker.GetPosition(), sh.ModelOf(worker).GetName(),
			view.Tone(now.GetStatus())(phrase.Join(": ", say.Word(now.GetStatus().String()), now.GetReason())),
		})
	}
	sh.App.Out.Table([]string{"  " + say.Word("WORKER"), say.Word("POSITION"), say.Word("MODEL"), say.Word("STATUS")}, rows)
	return nil
}
