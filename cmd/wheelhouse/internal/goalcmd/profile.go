package goalcmd

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/phrase"
)

// Profiles returns `wheelhouse profile`.
func Profiles(a *cli.App) *cobra.Command {
	cmd := cli.Noun("profile", "Save who plans, builds and takes over in a goal", setProfile(a), listProfiles(a), showProfile(a), deleteProfile(a))
	cmd.GroupID = cli.GroupWork
	return cmd
}

func setProfile(a *cli.App) *cobra.Command {
	profile := &v1.Profile{Seats: &v1.Seats{}}
	cmd := inOrg(a, "set NAME", "Save a profile, or replace one\nA seat that it leaves out is the router's to fill.",
		func(ctx context.Context, s *Session, args []string) error {
			if profile.Name = args[0]; proto.Size(profile.GetSeats()) == 0 {
				return cli.Usagef("it needs at least one of --advisor, --builder, --escalation and --mechanical")
			}
			_, err := s.Hub.Goals.SetProfile(ctx, &v1.SetProfileRequest{Org: s.Org, Profile: profile})
			return s.confirm(profile, err, "Saved %v. `wheelhouse do --profile %s` uses it.", term.Bold(args[0]), args[0])
		})
	cmd.Example = "wheelhouse profile set thrifty --advisor opus --builder haiku --escalation sonnet"
	seatFlags(cmd, profile.Seats)
	cli.EnumFlag(cmd, &profile.Lane, "lane", "where several workers have a seat's model, take one on this lane")
	return cmd
}

func lane(p *v1.Profile) string {
	return phrase.If(p.GetLane() != v1.Model_lane_unspecified, p.GetLane().String())
}

func listProfiles(a *cli.App) *cobra.Command {
	return inOrg(a, "list", "List the profiles", func(ctx context.Context, s *Session, _ []string) error {
		return cli.PrintPages(a, "NAME,ADVISOR,BUILDER,ESCALATION,MECHANICAL,LANE", "There are no profiles. `wheelhouse profile set` makes one.", 0,
			func(p *v1.Profile) term.Row {
				seats := p.GetSeats()
				return term.Row{p.GetName(), seats.GetAdvisor(), seats.GetBuilder(), seats.GetEscalation(), seats.GetMechanical(), lane(p)}
			}, func(string, int32) ([]*v1.Profile, string, error) {
				res, err := s.Hub.Goals.ListProfiles(ctx, &v1.ListProfilesRequest{Org: s.Org})
				return res.GetProfiles(), "", err
			})
	})
}

func showProfile(a *cli.App) *cobra.Command {
	return inOrg(a, "show NAME", "Show a profile", func(ctx context.Context, s *Session, args []string) error {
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

func deleteProfile(a *cli.App) *cobra.Command {
	return inOrg(a, "delete NAME", "Delete a profile\nGoals that started with it keep their seats.", func(ctx context.Context, s *Session, args []string) error {
		res, err := s.Hub.Goals.DeleteProfile(ctx, &v1.DeleteProfileRequest{Org: s.Org, Name: args[0]})
		return s.confirm(res, err, "Deleted %v.", term.Bold(args[0]))
	})
}
