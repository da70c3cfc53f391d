package platformcmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/support/certs"
)

func contextCommand(a *cli.App) *cobra.Command {
	return cli.Noun("context", "Show or change the saved hub, token and org", contextShow(a), contextSet(a))
}

func contextShow(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{Use: "show", Short: "Show the saved context, without its token"}, func(context.Context, []string) error {
		saved, err := cli.LoadContext(a.IO.Getenv)
		if err != nil {
			return err
		}
		if saved.Server == "" {
			a.Hint("No context is saved. `wheelhouse up` saves one, and so does `wheelhouse context set`.")
			return nil
		}
		return showContext(a, saved)
	})
}

func contextSet(a *cli.App) *cobra.Command {
	var tokenFile string
	var cmd *cobra.Command
	cmd = cli.Verb(cli.Help{
		Use:     "set",
		Short:   "Save --server, --token, --org and --ca-file for later commands",
		Long:    "What is not given stays as it is, except that a new server starts with no token, org or authority.",
		Example: "wheelhouse context set --org acme\nwheelhouse context set --server https://hub.example.com --token-file ~/acme.token",
	}, func(context.Context, []string) error {
		saved, _ := cli.LoadContext(a.IO.Getenv) // This command is how a broken context is replaced.
		newOrg := cmd.Flags().Changed("org")
		switch {
		case a.Flags() == cli.Settings{} && tokenFile == "" && !newOrg && !cmd.Flags().Changed("ca-file"):
			return cli.Usagef("there is nothing to save; give --server, --token, --token-file, --org or --ca-file")
		case a.Flags().Server == "" && saved.Server == "":
			return cli.Usagef("no server is saved yet; give --server too")
		case a.Flags().Token != "" && tokenFile != "":
			return cli.Usagef("give --token or --token-file, not both")
		}
		server, err := cli.ServerURL(cmp.Or(a.Flags().Server, saved.Server))
		if err != nil {
			return err
		}
		if server != saved.Server {
			saved = cli.Context{Server: server}
		}
		if a.Flags().Token != "" || tokenFile != "" {
			saved.Token = a.Flags().Token
			saved.TokenFile = tokenFile
			if _, err := saved.ReadToken(); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("ca-file") {
			saved.CAFile = a.Flags().CAFile
			if _, err := certs.Trusting(saved.CAFile); err != nil {
				return err
			}
		}
		if newOrg {
			saved.Org = a.Flags().Org
		}
		if err := cli.SaveContext(a.IO.Getenv, saved); err != nil {
			return err
		}
		return showContext(a, saved)
	})
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "read the token from this `FILE` at each run")
	return cmd
}

func showContext(a *cli.App, c cli.Context) error {
	path, err := cli.ContextPath(a.IO.Getenv)
	if err != nil {
		return err
	}
	token := "none"
	if c.Token != "" {
		token = "saved"
	} else if c.TokenFile != "" {
		token = "in " + c.TokenFile
	}
	a.Show(cli.Object("server", c.Server, "org", c.Org, "tokenFile", c.TokenFile, "caFile", c.CAFile, "file", path), func() {
		a.Out.Fields("Server", c.Server, "Org", c.Org, "Token", token, "Authority", c.CAFile, "File", path)
	})
	return nil
}
