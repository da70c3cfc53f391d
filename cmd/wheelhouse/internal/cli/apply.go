package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/phrase"
)

func (a *App) apply() *cobra.Command {
	var path string
	req := &v1.ApplyRequest{}
	cmd := offline(help{
		use: "apply", short: "Make the org match an org file",
		long:    "All of the file is applied, or none of it. For the operator, a missing org is created.",
		example: "wheelhouse apply -f org.yaml --dry-run\nwheelhouse apply -f org.yaml --prune",
	}, func(ctx context.Context, _ []string) error {
		file, err := interruptibly(ctx, func() (*orgfile.File, error) { return a.readOrgFile(path) })
		if mistakes, ok := errors.AsType[orgfile.Mistakes](err); ok {
			return a.refuse(mistakes)
		} else if err != nil {
			return err
		}
		if file.Chart.Org == "" {
			_, _, err = a.Connect(ctx)
		} else {
			_, err = a.Client()
		}
		if err != nil {
			return err
		}
		req.Chart = file.Chart
		if req.Chart.Org = cmp.Or(req.Chart.Org, a.org()); a.flags.Org != "" && a.flags.Org != req.Chart.Org {
			return Usagef("%s is for the org %q, and --org says %q; change one of them", path, req.Chart.Org, a.flags.Org)
		}
		res, err := a.hub.Orgs.Apply(ctx, req)
		if problems := problemsOf(err); len(problems) > 0 {
			return a.refuse(file.Locate(problems))
		} else if err != nil {
			return err
		}
		a.printChanges(res.GetChanges(), req.GetDryRun())
		for _, warning := range file.Locate(append(res.GetWarnings(), a.missingRepos(ctx, file.Chart.GetPods())...)) {
			a.warn(warning.String())
		}
		return nil
	})
	cmd.Flags().StringVarP(&path, "file", "f", "", "the org `FILE`, in YAML or JSON, or - for standard input")
	cmd.Flags().BoolVar(&req.Prune, "prune", false, "also delete what the file does not name")
	_ = cmd.MarkFlagRequired("file")
	return dryRunFlag(cmd, &req.DryRun)
}

func (a *App) readOrgFile(path string) (*orgfile.File, error) {
	if path == "-" {
		return orgfile.Read(a.IO.In, "<stdin>", ".")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the org file: %w", err)
	}
	defer file.Close()
	dir := "."
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() { // A pipe, as from <(...), has no folder of its own.
		dir = filepath.Dir(path)
	}
	return orgfile.Read(file, path, dir)
}

// refuse prints mistakes in the form that editors jump to.
func (a *App) refuse(mistakes orgfile.Mistakes) error {
	for _, m := range mistakes {
		a.Err.Printf("%v %s", term.Bold(fmt.Sprintf("%s:%d:%d:", m.File, m.Line, m.Column)), m.Message)
	}
	return fmt.Errorf("%s, so nothing was applied", phrase.Count(len(mistakes), "mistake"))
}

func (a *App) export() *cobra.Command {
	return a.chartVerb(help{
		use: "export", short: "Print the org as an org file, without secret values",
		example: "wheelhouse export > org.yaml\nwheelhouse export --at 2h",
	}, func(chart *v1.Chart) { a.Out.Raw([]byte(orgfile.Write(chart))) })
}

// chartVerb returns a command that shows the chart as it is or as it was.
func (a *App) chartVerb(h help, forPeople func(*v1.Chart)) *cobra.Command {
	req := &v1.GetChartRequest{}
	cmd := a.verb(h, func(ctx context.Context, _ []string) error {
		req.Org = a.org()
		res, err := a.hub.Orgs.GetChart(ctx, req)
		if err == nil {
			a.Show(res.GetChart(), func() { forPeople(res.GetChart()) })
		}
		return err
	})
	cmd.Flags().Var(parsed{"SEQ|TIME", func(text string) error {
		if sequence, err := strconv.ParseInt(text, 10, 64); err == nil {
			req.At = &v1.GetChartRequest_Sequence{Sequence: sequence}
			return nil
		}
		moment, err := parseTime(text)
		req.At = &v1.GetChartRequest_Time{Time: moment}
		return err
	}}, "at", "as it was after this event, at this time, or this long ago")
	return cmd
}
