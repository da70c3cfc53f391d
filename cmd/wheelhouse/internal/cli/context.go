package cli

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/internal/support/certs"
)

func (a *App) contexts() *cobra.Command {
	return noun("context", "Show or change the saved hub, token and org", a.contextShow(), a.contextSet())
}

func (a *App) contextShow() *cobra.Command {
	return offline(help{use: "show", short: "Show the saved context, without its token"}, func(context.Context, []string) error {
		saved, err := loadContext(a.IO.Getenv)
		if err != nil {
			return err
		}
		if saved.Server == "" {
			a.hint("No context is saved. `wheelhouse up` saves one, and so does `wheelhouse context set`.")
			return nil
		}
		return a.showContext(saved)
	})
}

func (a *App) contextSet() *cobra.Command {
	var tokenFile string
	var cmd *cobra.Command
	cmd = offline(help{
		use: "set", short: "Save --server, --token, --org and --ca-file for later commands",
		long:    "What is not given stays as it is, except that a new server starts with no token, org or authority.",
		example: "wheelhouse context set --org acme\nwheelhouse context set --server https://hub.example.com --token-file ~/acme.token",
	}, func(context.Context, []string) error {
		saved, _ := loadContext(a.IO.Getenv) // This command is how a broken context is replaced.
		newOrg := cmd.Flags().Changed("org")
		switch {
		case a.flags == Settings{} && tokenFile == "" && !newOrg && !cmd.Flags().Changed("ca-file"):
			return Usagef("there is nothing to save; give --server, --token, --token-file, --org or --ca-file")
		case a.flags.Server == "" && saved.Server == "":
			return Usagef("no server is saved yet; give --server too")
		case a.flags.Token != "" && tokenFile != "":
			return Usagef("give --token or --token-file, not both")
		}
		server, err := serverURL(cmp.Or(a.flags.Server, saved.Server))
		if err != nil {
			return err
		}
		if server != saved.Server {
			saved = Context{Server: server}
		}
		if a.flags.Token != "" || tokenFile != "" {
			saved.Token, saved.TokenFile = a.flags.Token, tokenFile
			if _, err := saved.token(); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("ca-file") {
			saved.CAFile = a.flags.CAFile
			if _, err := certs.Trusting(saved.CAFile); err != nil {
				return err
			}
		}
		if newOrg {
			saved.Org = a.flags.Org
		}
		if err := saveContext(a.IO.Getenv, saved); err != nil {
			return err
		}
		return a.showContext(saved)
	})
	cmd.Flags().StringVar(&tokenFile, "token-file", "", "read the token from this `FILE` at each run")
	return cmd
}

func (a *App) showContext(c Context) error {
	path, err := contextPath(a.IO.Getenv)
	if err != nil {
		return err
	}
	token := "none"
	if c.Token != "" {
		token = "saved"
	} else if c.TokenFile != "" {
		token = "in " + c.TokenFile
	}
	a.Show(object("server", c.Server, "org", c.Org, "tokenFile", c.TokenFile, "caFile", c.CAFile, "file", path), func() {
		a.Out.Fields("Server", c.Server, "Org", c.Org, "Token", token, "Authority", c.CAFile, "File", path)
	})
	return nil
}

func (a *App) version() *cobra.Command {
	return offline(help{use: "version", short: "Show this program's version"}, func(context.Context, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		a.confirm(object("version", version(), "go", runtime.Version(), "platform", platform),
			"wheelhouse %s (%s, %s)", version(), runtime.Version(), platform)
		return nil
	})
}

// version is what Go stamped from the repository: a tag, or a time and a commit.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// release is set by the linker, in `make dist` and `make install`.
var release string

// object makes a message of keys and values, given in turn, for a result that no method returns.
func object(pairs ...string) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for i := 0; i < len(pairs); i += 2 {
		fields[pairs[i]] = structpb.NewStringValue(pairs[i+1])
	}
	return &structpb.Struct{Fields: fields}
}
