package mcpserver

import (
	"context"
	"errors"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

type readRisksArgs struct {
	ID        string `json:"id,omitempty" jsonschema:"Read this risk in full."`
	Status    string `json:"status,omitempty" enum:"open acknowledged mitigated accepted closed" jsonschema:"List only those with this status."`
	Pod       string `json:"pod,omitempty" jsonschema:"List only this pod's."`
	Limit     int    `json:"limit,omitempty" jsonschema:"How many to list, at most 100. The default is 20."`
	PageToken string `json:"page_token,omitempty" jsonschema:"The next_page_token of the list before."`
	offsetArg
}

func readRisks(ctx context.Context, c *caller, args readRisksArgs) ([]object, error) {
	if args.ID != "" {
		reply, err := c.Risks.GetRisk(ctx, &v1.GetRiskRequest{Org: c.org, Id: args.ID})
		return []object{view(reply.GetRisk()).without("condition", "edited", "sequence", "revision")}, err
	}
	reply, err := c.Risks.ListRisks(ctx, &v1.ListRisksRequest{
		Org: c.org, Pod: args.Pod, Status: riskStatus(args.Status), PageSize: pageSize(args.Limit), PageToken: args.PageToken,
	})
	if len(reply.GetRisks()) == 0 {
		return []object{note("no risks")}, err
	}
	var result []object
	for _, risk := range reply.GetRisks() {
		result = append(result, riskLine(risk))
	}
	if token := reply.GetNextPageToken(); token != "" {
		result = append(result, object{{"next_page_token", token}})
	}
	return result, nil
}

func riskLine(risk *v1.Risk) object {
	return view(risk).only("id", "status", "title", "likelihood", "impact", "pod", "owner")
}

func riskStatus(name string) v1.Risk_Status { return v1.Risk_Status(v1.Risk_Status_value[name]) }

type writeRiskArgs struct {
	ID         string  `json:"id,omitempty" jsonschema:"The risk to change; only the arguments given change. Leave it out to raise a new one."`
	Title      *string `json:"title,omitempty" jsonschema:"What could go wrong, in one line. A new risk needs it."`
	Detail     *string `json:"detail,omitempty" jsonschema:"What you saw."`
	Action     *string `json:"action,omitempty" jsonschema:"What could be done about it."`
	Likelihood string  `json:"likelihood,omitempty" enum:"low medium high" jsonschema:"High if it is happening. The default is medium."`
	Impact     string  `json:"impact,omitempty" enum:"low medium high" jsonschema:"How great the harm would be. The default is medium."`
	Owner      string  `json:"owner,omitempty" jsonschema:"The position that answers for it. The default is that of the nearest person above you."`
	Pod        *string `json:"pod,omitempty" jsonschema:"The pod that it concerns. The default is your own."`
	Status     string  `json:"status,omitempty" enum:"open acknowledged mitigated accepted closed" jsonschema:"With id: its new status. Accepted means that the org will live with it."`
	Note       string  `json:"note,omitempty" jsonschema:"With id: why it has that status."`
}

func writeRisk(ctx context.Context, c *caller, args writeRiskArgs) ([]object, error) {
	edit := &v1.RiskEdit{
		Title: args.Title, Detail: args.Detail, Action: args.Action, Owner: args.Owner, Pod: args.Pod,
		Likelihood: v1.Risk_Level(v1.Risk_Level_value[args.Likelihood]), Impact: v1.Risk_Level(v1.Risk_Level_value[args.Impact]),
	}
	if args.ID != "" {
		reply, err := c.Risks.UpdateRisk(ctx, &v1.UpdateRiskRequest{Org: c.org, Id: args.ID, Edit: edit, Status: riskStatus(args.Status), Note: args.Note})
		return []object{riskLine(reply.GetRisk())}, err
	}
	if args.Note != "" || riskStatus(args.Status) > v1.Risk_open {
		return nil, errors.New("`status` and `note` need the `id` of a risk; a new one is open")
	}
	reply, err := c.Risks.RaiseRisk(ctx, &v1.RaiseRiskRequest{Org: c.org, Risk: edit})
	return []object{riskLine(reply.GetRisk())}, err
}
