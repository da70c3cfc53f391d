package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) secrets() *cobra.Command {
	list := a.verb(help{use: "list", short: "List the secrets' names, and who needs them"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Access.ListSecrets(ctx, &v1.ListSecretsRequest{Org: a.org()})
		if err == nil {
			listing[*v1.Secret]{"NAME,SET,USED BY", func(secret *v1.Secret) term.Row {
				set := term.Plain(ago(secret.GetUpdateTime()))
				if secret.GetUpdateTime() == nil {
					set = term.Warn("not set")
				}
				return term.Row{secret.GetName(), set, commas(secret.GetUsedBy())}
			}, "There are no secrets. `wheelhouse secret set NAME` stores one."}.print(a, res.GetSecrets())
		}
		return err
	})
	set := a.verb(help{
		use: "set NAME", short: "Store a secret, whose value comes on standard input",
		long:    "One final line end is dropped. On a terminal you are asked for the value, and it is not shown.",
		example: "wheelhouse secret set vendor-token\nwheelhouse secret set deploy-key < key.pem",
	}, func(ctx context.Context, args []string) error {
		value, err := a.value(ctx, args[0])
		if err != nil {
			return err
		}
		res, err := a.hub.Access.SetSecret(ctx, &v1.SetSecretRequest{Org: a.org(), Name: args[0], Value: value})
		if err == nil {
			a.confirm(res, "Stored secret %v.", term.Bold(args[0]))
		}
		return err
	})
	remove := a.verb(help{use: "delete NAME", short: "Delete a secret"}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Access.DeleteSecret(ctx, &v1.DeleteSecretRequest{Org: a.org(), Name: args[0]})
		if err == nil {
			a.confirm(res, "Deleted secret %v.", term.Bold(args[0]))
		}
		return err
	})
	return noun("secret", "Store secrets, which can never be read back", list, set, remove)
}

func (a *App) tokens() *cobra.Command {
	list := a.verb(help{use: "list", short: "List the tokens, without their values"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Access.ListTokens(ctx, &v1.ListTokensRequest{Org: a.org()})
		if err == nil {
			listing[*v1.Token]{"ID,LEVEL,WORKER,CREATED,EXPIRES,LABEL", func(t *v1.Token) term.Row {
				return term.Row{t.GetId(), levelOf(t), t.GetWorker(), ago(t.GetCreateTime()), expiry(t), t.GetLabel()}
			}, "There are no tokens. `wheelhouse token create` makes one."}.print(a, res.GetTokens())
		}
		return err
	})
	revoke := a.verb(help{use: "revoke ID", short: "Revoke a token, and end its open tails"}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Access.RevokeToken(ctx, &v1.RevokeTokenRequest{Org: a.org(), Id: args[0]})
		if err == nil {
			a.confirm(res, "Revoked token %v.", term.Bold(args[0]))
		}
		return err
	})
	return noun("token", "Create and revoke the org's tokens", list, a.tokenCreate(), revoke)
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
		return when(end)
	}
}

func (a *App) tokenCreate() *cobra.Command {
	req := &v1.CreateTokenRequest{}
	var cmd *cobra.Command
	cmd = a.verb(help{
		use: "create", short: "Create a token and print it",
		long:    "It is an org admin's, unless --worker, --level or --host says otherwise. Only its hash is kept.",
		example: "wheelhouse token create --level viewer --lifetime 30d --label dashboard\nwheelhouse token create --worker moderniser",
	}, func(ctx context.Context, _ []string) error {
		if cmd.Flags().Changed("worker") && req.GetWorker() == "" { // An unset shell variable must not give an admin's token.
			return Usagef("--worker is empty; give a worker's name")
		}
		req.Org = a.org()
		res, err := a.hub.Access.CreateToken(ctx, req)
		if err != nil {
			return err
		}
		a.confirm(res, "%s", res.GetValue())
		if _, isTerminal := term.Descriptor(a.IO.Out); isTerminal {
			a.hint(fmt.Sprintf("This %s token is shown only once. Its id is %s.", levelOf(res.GetToken()), res.GetToken().GetId()))
		}
		return nil
	})
	cmd.Flags().StringVar(&req.Worker, "worker", "", "act as this `WORKER`, with its grants")
	cmd.Flags().StringVar(&req.Label, "label", "", "what the token is for, as `TEXT`")
	cmd.Flags().BoolVar(&req.Host, "host", false, "for a worker host that runs only this org's work")
	enumFlag(cmd, &req.Level, "level", "what it may do", "operator")
	durationFlag(cmd, &req.Lifetime, "lifetime", "expire after this long")
	return cmd
}

func (a *App) whoami() *cobra.Command {
	return a.verb(help{use: "whoami", short: "Show whom the token stands for"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Access.GetCaller(ctx, &v1.GetCallerRequest{})
		if err == nil {
			a.Show(res, func() {
				a.Out.Fields("Server", a.settings.Server, "Level", res.GetLevel(), "Org", cmp.Or(res.GetOrg(), a.org()),
					"Worker", res.GetWorker(), "Activation", res.GetActivation(),
					"Tools", phrase.If(res.GetLevel() == v1.Access_worker, cmp.Or(commas(res.GetTools()), "none")))
			})
		}
		return err
	})
}
