package workcmd

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/goalsession"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/phrase"
)

func profileCommand(a *cli.App) *cobra.Command {
	return cli.Noun("profile", "Save who plans, builds and takes over in a goal", profileSet(a), profileList(a), profileShow(a), profileDelete(a))
}

func profileSet(a *cli.App) *cobra.Command {
	profile := &v1.Profile{Seats: &v1.Seats{}}
	cmd := sessionVerb(a, cli.Help{
		Use:     "set NAME",
		Short:   "Save a profile, or replace one",
		Long:    "A seat that it leaves out is the router's to fill.",
		Example: "wheelhouse profile set thrifty --advisor opus --builder haiku --escalation sonnet",
	}, func(ctx context.Context, s *goalsession.Session, args []string) error {
		profile.Name = args[0]
		if proto.Size(profile.GetSeats()) == 0 {
			return cli.Usagef("it needs at least one of --advisor, --builder, --escalation and --mechanical")
		}
		_, err := s.Hub.Goals.SetProfile(ctx, &v1.SetProfileRequest{Org: s.Org, Profile: profile})
		return confirmUnlessFailed(a, profile, err, "Saved %v. `wheelhouse do --profile %s` uses it.", term.Bold(args[0]), args[0])
	})
	seatFlags(cmd, profile.Seats)
	cli.EnumFlag(cmd, &profile.Lane, "lane", "where several workers have a seat's model, take one on this lane")
	return cmd
}

func lane(p *v1.Profile) string {
	return phrase.If(p.GetLane() != v1.Model_lane_unspecified, p.GetLane().String())
}

func profileList(a *cli.App) *cobra.Command {
	return sessionVerb(a, cli.Help{Use: "list", Short: "List the profiles"}, func(ctx context.Context, s *goalsession.Session, _ []string) error {
		return cli.Listing[*v1.Profile]{
			Header: "NAME,ADVISOR,BUILDER,ESCALATION,MECHANICAL,LANE",
			Row: func(p *v1.Profile) term.Row {
				seats := p.GetSeats()
				return term.Row{p.GetName(), seats.GetAdvisor(), seats.GetBuilder(), seats.GetEscalation(), seats.GetMechanical(), lane(p)}
			},
			Empty: "There are no profiles. `wheelhouse profile set` makes one.",
		}.PrintPages(a, 0, func(string, int32) ([]*v1.Profile, string, error) {
			res, err := s.Hub.Goals.ListProfiles(ctx, &v1.ListProfilesRequest{Org: s.Org})
			return res.GetProfiles(), "", err
		})
	})
}

func profileShow(a *cli.App) *cobra.Command {
	return sessionVerb(a, cli.Help{Use: "show NAME", Short: "Show a profile"}, func(ctx context.Context, s *goalsession.Session, args []string) error {
		res, err := s.Hub.Goals.ListProfiles(ctx, &v1.ListProfilesRequest{Org: s.Org})
		if err != nil {
			return err
		}
		p, err := chart.Find("profile", res.GetProfiles(), args[0])
		if seats := p.GetSeats(); err == nil {
			a.Show(p, func() {
				a.Out.Fields("Name", term.Bold(p.GetName()), "Advisor", seats.GetAdvisor(), "Builder", seats.GetBuilder(),
					"Escalation", seats.GetEscalation(), "Mechanical", seats.GetMechanical(), "Lane", lane(p))
			})
		}
		return err
	})
}

func profileDelete(a *cli.App) *cobra.Command {
	return sessionVerb(a, cli.Help{
		Use:   "delete NAME",
		Short: "Delete a profile",
		Long:  "Goals that started with it keep their seats.",
	}, func(ctx context.Context, s *goalsession.Session, args []string) error {
		res, err := s.Hub.Goals.DeleteProfile(ctx, &v1.DeleteProfileRequest{Org: s.Org, Name: args[0]})
		return confirmUnlessFailed(a, res, err, "Deleted %v.", term.Bold(args[0]))
	})
}
