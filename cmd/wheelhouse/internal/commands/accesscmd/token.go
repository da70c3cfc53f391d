package accesscmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func tokenCommand(a *cli.App) *cobra.Command {
	list := cli.HubVerb(a, cli.Help{Use: "list", Short: "List the tokens, without their values"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Access.ListTokens(ctx, &v1.ListTokensRequest{Org: a.Org()})
		if err == nil {
			cli.Listing[*v1.Token]{
				Header: "ID,LEVEL,WORKER,CREATED,EXPIRES,LABEL",
				Row: func(t *v1.Token) term.Row {
					return term.Row{t.GetId(), levelOf(t), t.GetWorker(), view.Ago(t.GetCreateTime()), expiry(t), t.GetLabel()}
				},
				Empty: "There are no tokens. `wheelhouse token create` makes one.",
			}.Print(a, res.GetTokens())
		}
		return err
	})
	revoke := cli.HubVerb(a, cli.Help{Use: "revoke ID", Short: "Revoke a token, and end its open tails"}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Access.RevokeToken(ctx, &v1.RevokeTokenRequest{Org: a.Org(), Id: args[0]})
		if err == nil {
			a.Confirm(res, "Revoked token %v.", term.Bold(args[0]))
		}
		return err
	})
	return cli.Noun("token", "Create and revoke the org's tokens", list, tokenCreate(a), revoke)
}

func levelOf(token *v1.Token) string {
	if token.GetHost() {
		return "host"
	}
	return token.GetLevel().String()
}

func expiry(token *v1.Token) string {
	switch end := token.GetExpireTime(); {
	case end == nil:
		return "never"
	case time.Now().After(end.AsTime()):
		return "expired"
	default:
		return view.Time(end)
	}
}

func tokenCreate(a *cli.App) *cobra.Command {
	req := &v1.CreateTokenRequest{}
	var cmd *cobra.Command
	cmd = cli.HubVerb(a, cli.Help{
		Use:     "create",
		Short:   "Create a token and print it",
		Long:    "It is an org admin's, unless --worker, --level or --host says otherwise. Only its hash is kept.",
		Example: "wheelhouse token create --level viewer --lifetime 30d --label dashboard\nwheelhouse token create --worker moderniser",
	}, func(ctx context.Context, _ []string) error {
		if cmd.Flags().Changed("worker") && req.GetWorker() == "" { // An unset shell variable must not give an admin's token.
			return cli.Usagef("--worker is empty; give a worker's name")
		}
		req.Org = a.Org()
		res, err := a.Hub().Access.CreateToken(ctx, req)
		if err != nil {
			return err
		}
		a.Confirm(res, "%s", res.GetValue())
		if _, isTerminal := term.Descriptor(a.IO.Out); isTerminal {
			a.Hint(fmt.Sprintf("This %s token is shown only once. Its id is %s.", levelOf(res.GetToken()), res.GetToken().GetId()))
		}
		return nil
	})
	cmd.Flags().StringVar(&req.Worker, "worker", "", "act as this `WORKER`, with its grants")
	cmd.Flags().StringVar(&req.Label, "label", "", "what the token is for, as `TEXT`")
	cmd.Flags().BoolVar(&req.Host, "host", false, "for a worker host that runs only this org's work")
	cli.EnumFlag(cmd, &req.Level, "level", "what it may do", "operator")
	cli.DurationFlag(cmd, &req.Lifetime, "lifetime", "expire after this long")
	return cmd
}
