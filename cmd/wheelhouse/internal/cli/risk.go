package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) risks() *cobra.Command {
	const stands = "If a rule found it, this stands until its condition has gone or gets worse."
	assign := a.verb(help{use: "assign ID OWNER", short: "Give a risk to a position, or to a worker's position"}, func(ctx context.Context, args []string) error {
		return a.updateRisk(ctx, &v1.UpdateRiskRequest{Id: args[0], Edit: &v1.RiskEdit{Owner: args[1]}})
	})
	return noun("risk", "Keep the register of risks", a.riskList(), a.riskShow(), a.riskRaise(), a.riskUpdate(), assign,
		a.riskStatus(v1.Risk_acknowledged, help{use: "acknowledge ID...", short: "Say that a risk is being dealt with", aliases: []string{"ack"}}),
		a.riskStatus(v1.Risk_mitigated, help{use: "mitigate ID...", short: "Say that something has been done about a risk", long: stands}),
		a.riskStatus(v1.Risk_accepted, help{
			use: "accept ID...", short: "Choose to live with a risk", long: stands, example: `wheelhouse risk accept ID --note "One worker is enough here."`,
		}),
		a.riskStatus(v1.Risk_closed, help{use: "close ID...", short: "Close a risk", long: stands}),
		a.riskStatus(v1.Risk_open, help{use: "reopen ID...", short: "Open a risk again"}))
}

func (a *App) riskList() *cobra.Command {
	req := &v1.ListRisksRequest{}
	var limit int
	page := func(ctx context.Context, token string, size int32) ([]*v1.Risk, string, error) {
		req.Org, req.PageToken, req.PageSize = a.org(), token, size
		res, err := a.hub.Risks.ListRisks(ctx, req)
		return res.GetRisks(), res.GetNextPageToken(), err
	}
	cmd := a.verb(help{
		use: "list", short: "List risks, newest first", long: "The score is likelihood times impact, from 1 to 9. `-o csv` suits a spreadsheet.",
		example: "wheelhouse risk list --status open\nwheelhouse risk list -o csv > risks.csv",
	}, func(ctx context.Context, _ []string) error {
		if a.output == "csv" {
			var rows []term.Row
			for token, more := "", true; more; more = token != "" && len(rows) != limit {
				risks, next, err := page(ctx, token, nextPageSize(limit, len(rows)))
				if token = next; err != nil {
					return err
				}
				for _, risk := range risks {
					rows = append(rows, riskRecord(risk))
				}
			}
			a.Out.CSV(strings.Fields(riskColumns), rows)
			return nil
		}
		return listing[*v1.Risk]{"ID,STATUS,SCORE,POD,OWNER,OPENED,TITLE", func(risk *v1.Risk) term.Row {
			return term.Row{risk.GetId(), toned(risk.GetStatus()), risk.GetScore(), risk.GetPod(), risk.GetOwner(), ago(risk.GetOpenTime()), risk.GetTitle()}
		}, "There are no risks to show."}.printPages(a, limit, func(token string, size int32) ([]*v1.Risk, string, error) { return page(ctx, token, size) })
	})
	cmd.Annotations = map[string]string{extraFormat: "csv"}
	enumFlag(cmd, &req.Status, "status", "only one of")
	cmd.Flags().StringVar(&req.Pod, "pod", "", "only those of this `POD`")
	cmd.Flags().StringVar(&req.Owner, "owner", "", "only those of this `POSITION`")
	limitFlag(cmd, &limit)
	return cmd
}

const riskColumns = "id status title likelihood impact score pod owner detail action note status_by rule subject raised_by recurrences events opened updated closed"

func riskRecord(r *v1.Risk) term.Row {
	utc := func(t *timestamppb.Timestamp) string { return phrase.If(t != nil, t.AsTime().Format(time.RFC3339)) }
	return term.Row{
		r.GetId(), r.GetStatus(), r.GetTitle(), r.GetLikelihood(), r.GetImpact(), r.GetScore(), r.GetPod(), r.GetOwner(), r.GetDetail(), r.GetAction(),
		r.GetNote(), r.GetStatusBy(), r.GetRule(), r.GetSubject(), r.GetRaisedBy(), r.GetRecurrences(), riskEvents(r),
		utc(r.GetOpenTime()), utc(r.GetUpdateTime()), utc(r.GetCloseTime()),
	}
}

func riskEvents(r *v1.Risk) string { return strings.Trim(fmt.Sprint(r.GetEvidence()), "[]") }

func (a *App) riskShow() *cobra.Command {
	return a.verb(help{use: "show ID", short: "Show a risk, and what to do about it", aliases: []string{"get"}}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Risks.GetRisk(ctx, &v1.GetRiskRequest{Org: a.org(), Id: args[0]})
		if r := res.GetRisk(); err == nil {
			a.Show(r, func() {
				a.Out.Fields("Id", term.Bold(r.GetId()), "Title", r.GetTitle(), "Status", toned(r.GetStatus()), "Set by", phrase.If(r.GetCondition().GetEarlierStatus() == 0, r.GetStatusBy()), "Note", r.GetNote(),
					"Score", fmt.Sprintf("%d of 9: likelihood %s, impact %s", r.GetScore(), r.GetLikelihood(), r.GetImpact()),
					"Owner", r.GetOwner(), "Pod", r.GetPod(), "Raised by", cmp.Or(r.GetRaisedBy(), "the rule "+r.GetRule()),
					"Opened", when(r.GetOpenTime()), "Last changed", when(r.GetUpdateTime()), "Not found since", when(r.GetCondition().GetEaseTime()),
					"Came back", phrase.If(r.GetRecurrences() > 0, phrase.Count(r.GetRecurrences(), "time")), "Closed", when(r.GetCloseTime()), "Events", riskEvents(r))
				for _, part := range [][2]string{{"Detail", r.GetDetail()}, {"Action", r.GetAction()}} {
					if part[1] != "" {
						a.heading(part[0])
						a.Out.Block("  ", part[1])
					}
				}
			})
		}
		return err
	})
}

func riskFlags(cmd *cobra.Command, edit *v1.RiskEdit) *cobra.Command {
	textFlag(cmd, &edit.Detail, "detail", "TEXT", "what is known of it")
	textFlag(cmd, &edit.Action, "action", "TEXT", "what could be done about it")
	enumFlag(cmd, &edit.Likelihood, "likelihood", "how likely the harm is")
	enumFlag(cmd, &edit.Impact, "impact", "how great it would be")
	textFlag(cmd, &edit.Pod, "pod", "POD", "the pod that it concerns")
	cmd.Flags().StringVar(&edit.Owner, "owner", "", "the `POSITION` that answers for it")
	cmd.Flags().Int64SliceVar(&edit.Evidence, "event", nil, "link the event with this `SEQUENCE`; may be repeated")
	return cmd
}

// textFlag leaves its target nil unless it is given, so that it can also be given as empty.
func textFlag(cmd *cobra.Command, target **string, name, form, usage string) {
	cmd.Flags().Var(parsed{form, func(text string) error {
		*target = &text
		return nil
	}}, name, usage)
}

func (a *App) riskRaise() *cobra.Command {
	edit := &v1.RiskEdit{}
	return riskFlags(a.verb(help{
		use: "raise TITLE", short: "Add a risk that no rule knows of", aliases: []string{"add", "create"},
		long:    "Likelihood and impact are medium unless given, and the owner is the nearest person.",
		example: `wheelhouse risk raise "The signing key expires in March" --impact high --action "Rotate it."`,
	}, func(ctx context.Context, args []string) error {
		edit.Title = &args[0]
		res, err := a.hub.Risks.RaiseRisk(ctx, &v1.RaiseRiskRequest{Org: a.org(), Risk: edit})
		if err == nil {
			a.confirmRisk(res.GetRisk())
		}
		return err
	}), edit)
}

func (a *App) riskUpdate() *cobra.Command {
	edit := &v1.RiskEdit{}
	cmd := a.verb(help{use: "update ID", short: "Change a risk", long: "Its rule, if it has one, leaves alone what you set."},
		func(ctx context.Context, args []string) error {
			if proto.Size(edit) == 0 {
				return Usagef("it needs something to change, such as --impact high")
			}
			return a.updateRisk(ctx, &v1.UpdateRiskRequest{Id: args[0], Edit: edit})
		})
	textFlag(cmd, &edit.Title, "title", "TEXT", "what could go wrong, in one line")
	return riskFlags(cmd, edit)
}

func (a *App) riskStatus(status v1.Risk_Status, h help) *cobra.Command {
	var note string
	cmd := a.verb(h, func(ctx context.Context, ids []string) error {
		for _, id := range ids {
			if err := a.updateRisk(ctx, &v1.UpdateRiskRequest{Id: id, Status: status, Note: note}); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&note, "note", "", "why, as `TEXT`")
	return cmd
}

func (a *App) updateRisk(ctx context.Context, req *v1.UpdateRiskRequest) error {
	req.Org = a.org()
	res, err := a.hub.Risks.UpdateRisk(ctx, req)
	if err != nil {
		return err
	}
	risk := res.GetRisk()
	if a.confirmRisk(risk); req.GetStatus() > v1.Risk_acknowledged && risk.GetCondition() != nil && risk.GetCondition().GetEaseTime() == nil {
		a.hint("Its rule still finds it, and opens it again only if it gets worse.")
	}
	return nil
}

func (a *App) confirmRisk(r *v1.Risk) {
	a.confirm(r, "%v is %v (score %d, owned by position %s): %s", term.Bold(r.GetId()), toned(r.GetStatus()), r.GetScore(), r.GetOwner(), r.GetTitle())
}
