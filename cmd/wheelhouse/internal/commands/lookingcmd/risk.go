package lookingcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func riskCommand(a *cli.App) *cobra.Command {
	const stands = "If a rule found it, this stands until its condition has gone or gets worse."
	assign := cli.HubVerb(a, cli.Help{Use: "assign ID OWNER", Short: "Give a risk to a position, or to a worker's position"}, func(ctx context.Context, args []string) error {
		return updateRisk(ctx, a, &v1.UpdateRiskRequest{Id: args[0], Edit: &v1.RiskEdit{Owner: args[1]}})
	})
	return cli.Noun("risk", "Keep the register of risks", riskList(a), riskShow(a), riskRaise(a), riskUpdate(a), assign,
		riskStatus(a, v1.Risk_acknowledged, cli.Help{
			Use:     "acknowledge ID...",
			Short:   "Say that a risk is being dealt with",
			Aliases: []string{"ack"},
		}),
		riskStatus(a, v1.Risk_mitigated, cli.Help{
			Use:   "mitigate ID...",
			Short: "Say that something has been done about a risk",
			Long:  stands,
		}),
		riskStatus(a, v1.Risk_accepted, cli.Help{
			Use:     "accept ID...",
			Short:   "Choose to live with a risk",
			Long:    stands,
			Example: `wheelhouse risk accept ID --note "One worker is enough here."`,
		}),
		riskStatus(a, v1.Risk_closed, cli.Help{
			Use:   "close ID...",
			Short: "Close a risk",
			Long:  stands,
		}),
		riskStatus(a, v1.Risk_open, cli.Help{Use: "reopen ID...", Short: "Open a risk again"}))
}

func riskList(a *cli.App) *cobra.Command {
	req := &v1.ListRisksRequest{}
	var limit int
	page := func(ctx context.Context, token string, size int32) ([]*v1.Risk, string, error) {
		req.Org = a.Org()
		req.PageToken = token
		req.PageSize = size
		res, err := a.Hub().Risks.ListRisks(ctx, req)
		return res.GetRisks(), res.GetNextPageToken(), err
	}
	cmd := cli.HubVerb(a, cli.Help{
		Use:     "list",
		Short:   "List risks, newest first",
		Long:    "The score is likelihood times impact, from 1 to 9. `-o csv` suits a spreadsheet.",
		Example: "wheelhouse risk list --status open\nwheelhouse risk list -o csv > risks.csv",
		Formats: []string{"csv"},
	}, func(ctx context.Context, _ []string) error {
		if a.Format() == "csv" {
			var rows []term.Row
			for token, more := "", true; more; more = token != "" && len(rows) != limit {
				risks, next, err := page(ctx, token, cli.NextPageSize(limit, len(rows)))
				token = next
				if err != nil {
					return err
				}
				for _, risk := range risks {
					rows = append(rows, riskRecord(risk))
				}
			}
			a.Out.CSV(strings.Fields(riskColumns), rows)
			return nil
		}
		return cli.Listing[*v1.Risk]{
			Header: "ID,STATUS,SCORE,POD,OWNER,OPENED,TITLE",
			Row: func(risk *v1.Risk) term.Row {
				return term.Row{risk.GetId(), view.Status(risk.GetStatus()), risk.GetScore(), risk.GetPod(), risk.GetOwner(), view.Ago(risk.GetOpenTime()), risk.GetTitle()}
			},
			Empty: "There are no risks to show.",
		}.PrintPages(a, limit, func(token string, size int32) ([]*v1.Risk, string, error) { return page(ctx, token, size) })
	})
	cli.EnumFlag(cmd, &req.Status, "status", "only one of")
	cmd.Flags().StringVar(&req.Pod, "pod", "", "only those of this `POD`")
	cmd.Flags().StringVar(&req.Owner, "owner", "", "only those of this `POSITION`")
	cli.LimitFlag(cmd, &limit)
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

func riskShow(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:     "show ID",
		Short:   "Show a risk, and what to do about it",
		Aliases: []string{"get"},
	}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Risks.GetRisk(ctx, &v1.GetRiskRequest{Org: a.Org(), Id: args[0]})
		if r := res.GetRisk(); err == nil {
			a.Show(r, func() {
				a.Out.Fields("Id", term.Bold(r.GetId()), "Title", r.GetTitle(), "Status", view.Status(r.GetStatus()), "Set by", phrase.If(r.GetCondition().GetEarlierStatus() == 0, r.GetStatusBy()), "Note", r.GetNote(),
					"Score", fmt.Sprintf("%d of 9: likelihood %s, impact %s", r.GetScore(), r.GetLikelihood(), r.GetImpact()),
					"Owner", r.GetOwner(), "Pod", r.GetPod(), "Raised by", cmp.Or(r.GetRaisedBy(), "the rule "+r.GetRule()),
					"Opened", view.Time(r.GetOpenTime()), "Last changed", view.Time(r.GetUpdateTime()), "Not found since", view.Time(r.GetCondition().GetEaseTime()),
					"Came back", phrase.If(r.GetRecurrences() > 0, phrase.Count(r.GetRecurrences(), "time")), "Closed", view.Time(r.GetCloseTime()), "Events", riskEvents(r))
				for _, part := range [][2]string{{"Detail", r.GetDetail()}, {"Action", r.GetAction()}} {
					if part[1] != "" {
						a.Heading(part[0])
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
	cli.EnumFlag(cmd, &edit.Likelihood, "likelihood", "how likely the harm is")
	cli.EnumFlag(cmd, &edit.Impact, "impact", "how great it would be")
	textFlag(cmd, &edit.Pod, "pod", "POD", "the pod that it concerns")
	cmd.Flags().StringVar(&edit.Owner, "owner", "", "the `POSITION` that answers for it")
	cmd.Flags().Int64SliceVar(&edit.Evidence, "event", nil, "link the event with this `SEQUENCE`; may be repeated")
	return cmd
}

// textFlag leaves its target nil unless it is given, so that it can also be given as empty.
func textFlag(cmd *cobra.Command, target **string, name, form, usage string) {
	cmd.Flags().Var(cli.ParsedFlag(form, func(text string) error {
		*target = &text
		return nil
	}), name, usage)
}

func riskRaise(a *cli.App) *cobra.Command {
	edit := &v1.RiskEdit{}
	return riskFlags(cli.HubVerb(a, cli.Help{
		Use:     "raise TITLE",
		Short:   "Add a risk that no rule knows of",
		Aliases: []string{"add", "create"},
		Long:    "Likelihood and impact are medium unless given, and the owner is the nearest person.",
		Example: `wheelhouse risk raise "The signing key expires in March" --impact high --action "Rotate it."`,
	}, func(ctx context.Context, args []string) error {
		edit.Title = &args[0]
		res, err := a.Hub().Risks.RaiseRisk(ctx, &v1.RaiseRiskRequest{Org: a.Org(), Risk: edit})
		if err == nil {
			confirmRisk(a, res.GetRisk())
		}
		return err
	}), edit)
}

func riskUpdate(a *cli.App) *cobra.Command {
	edit := &v1.RiskEdit{}
	cmd := cli.HubVerb(a, cli.Help{
		Use:   "update ID",
		Short: "Change a risk",
		Long:  "Its rule, if it has one, leaves alone what you set.",
	},
		func(ctx context.Context, args []string) error {
			if proto.Size(edit) == 0 {
				return cli.Usagef("it needs something to change, such as --impact high")
			}
			return updateRisk(ctx, a, &v1.UpdateRiskRequest{Id: args[0], Edit: edit})
		})
	textFlag(cmd, &edit.Title, "title", "TEXT", "what could go wrong, in one line")
	return riskFlags(cmd, edit)
}

func riskStatus(a *cli.App, status v1.Risk_Status, h cli.Help) *cobra.Command {
	var note string
	cmd := cli.HubVerb(a, h, func(ctx context.Context, ids []string) error {
		for _, id := range ids {
			if err := updateRisk(ctx, a, &v1.UpdateRiskRequest{Id: id, Status: status, Note: note}); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&note, "note", "", "why, as `TEXT`")
	return cmd
}

func updateRisk(ctx context.Context, a *cli.App, req *v1.UpdateRiskRequest) error {
	req.Org = a.Org()
	res, err := a.Hub().Risks.UpdateRisk(ctx, req)
	if err != nil {
		return err
	}
	risk := res.GetRisk()
	confirmRisk(a, risk)
	if req.GetStatus() > v1.Risk_acknowledged && risk.GetCondition() != nil && risk.GetCondition().GetEaseTime() == nil {
		a.Hint("Its rule still finds it, and opens it again only if it gets worse.")
	}
	return nil
}

func confirmRisk(a *cli.App, r *v1.Risk) {
	a.Confirm(r, "%v is %v (score %d, owned by position %s): %s", term.Bold(r.GetId()), view.Status(r.GetStatus()), r.GetScore(), r.GetOwner(), r.GetTitle())
}
