// Package githubcmd has the verbs of `wheelhouse github`.
package githubcmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
	"wheelhouse/internal/wire/client"
)

// Command is `wheelhouse github`.
func Command(a *cli.App) *cobra.Command {
	cmd := cli.Noun("github", "Connect a GitHub repository, and see how it stands", connect(a), repos(a), status(a))
	cmd.GroupID = cli.GroupMessages
	return cmd
}

// verb is cli.Verb for one that calls the hub.
func verb(a *cli.App, use, about, example string, run func(context.Context, *client.Client, cli.Settings, []string) error) *cobra.Command {
	cmd := cli.Verb(use, about, func(ctx context.Context, args []string) error {
		hub, settings, err := a.Connect(ctx)
		if err != nil {
			return err
		}
		return run(ctx, hub, settings, args)
	})
	cmd.Example = example
	return cmd
}

func repos(a *cli.App) *cobra.Command {
	in := &signIn{App: a}
	cmd := verb(a, "repos", "List the repositories that a sign-in reaches", "wheelhouse github repos",
		func(ctx context.Context, hub *client.Client, settings cli.Settings, _ []string) error {
			given, err := in.resolve(ctx, hub, settings.Org)
			if err != nil {
				return err
			}
			reply, err := hub.GitHub.ListRepositories(ctx, &v1.ListRepositoriesRequest{Org: settings.Org, SignIn: given})
			if err != nil {
				return err
			}
			type entry = *v1.ListRepositoriesResponse_Entry
			return cli.PrintPages(a, "REPO,PRIVATE,STREAM", reply.Account+" reaches no repository.", 0,
				func(e entry) term.Row { return term.Row{e.Repo, phrase.If(e.Private, "yes"), e.Stream} },
				func(string, int32) ([]entry, string, error) { return reply.Repositories, "", nil })
		})
	in.flags(cmd)
	return cmd
}

func status(a *cli.App) *cobra.Command {
	return verb(a, "status", "Show each repository's webhook, issues and problems", "wheelhouse github status",
		func(ctx context.Context, hub *client.Client, settings cli.Settings, _ []string) error {
			reply, err := hub.GitHub.ListConnections(ctx, &v1.ListConnectionsRequest{Org: settings.Org})
			if err == nil && len(reply.Connections) == 0 {
				a.Hint("No stream is on GitHub. Run `wheelhouse github connect OWNER/REPO`.")
			}
			for i, c := range reply.GetConnections() {
				a.Show(c, func() {
					if i > 0 {
						a.Out.Blank()
					}
					printConnection(a, c)
				})
			}
			return err
		})
}

func printConnection(a *cli.App, c *v1.Connection) {
	github, rule := c.Stream.GetGithub(), c.Stream.GetTasks()
	news := c.Hook.GetUrl() + phrase.If(c.Hook.GetLastResponse() != "", " (last answer: "+c.Hook.GetLastResponse()+")")
	if github.Poll != nil {
		news = "polling every " + github.Poll.AsDuration().String()
	}
	starts := phrase.Join(" or ", phrase.If(rule.GetLabel() != "", "the label "+rule.GetLabel()), rule.GetMention())
	a.Out.Fields("Repository", github.Repo, "Stream", c.Stream.Name, "Writes as", cmp.Or(c.Account, "nobody; it only listens"),
		"News by", news, "Work", phrase.If(rule != nil, starts+", for pod "+rule.GetPod()))
	var rows []term.Row
	for _, issue := range c.Issues {
		rows = append(rows, term.Row{
			fmt.Sprint("#", issue.Number), issue.Work, issue.PullUrl, fmt.Sprint(len(issue.Fixes)),
			cmp.Or(issue.Ended, issue.Withdrawn, phrase.If(issue.Question != "", "it waits for an answer to "+issue.Question)),
		})
	}
	if len(rows) > 0 {
		a.Out.Blank()
		a.Out.Table([]string{"ISSUE", "WORK", "PULL REQUEST", "FIXES", "NOTE"}, rows)
	}
	for _, fault := range c.Hook.GetFaults() {
		a.Out.Printf("%v the webhook needs repair, as %s; run `wheelhouse github connect %s`", term.Warn("problem:"), fault, github.Repo)
	}
	for _, problem := range c.Problems {
		a.Out.Printf("%v %s", term.Warn("problem:"), problem)
	}
}
