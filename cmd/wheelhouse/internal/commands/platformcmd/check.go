package platformcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/execution/steps"
	"wheelhouse/internal/support/fault"
)

func checkCommand(a *cli.App) *cobra.Command {
	cmd := cli.Verb(cli.Help{
		Use:   "check",
		Short: "Test an application over HTTP, in a browser or on a desktop",
		Long:  "Each needs no hub and exits with 0 or 1, so it can be a task's --check or a pod's gate.",
		Args:  cobra.ArbitraryArgs,
	}, func(_ context.Context, args []string) error {
		if len(args) > 0 {
			return cli.Usagef("%s", fault.Unknown("command", args[0], []string{"http", "browser", "desktop"}))
		}
		return cli.Usagef("`wheelhouse check` needs a command: http, browser or desktop")
	})
	cmd.AddCommand(
		checkHTTP(a),
		checkStepsFile(a, steps.Browser, "Perform a steps file in headless Chromium", "",
			"wheelhouse check browser login.json --serve 'npm start'"),
		checkStepsFile(a, steps.Desktop, "Perform a steps file on a private X display", "\nIt is off unless "+steps.DesktopVariable+" is 1.",
			steps.DesktopVariable+"=1 wheelhouse check desktop save.json --serve ./editor"),
	)
	return cmd
}

func checkHTTP(a *cli.App) *cobra.Command {
	var texts []string
	var status int
	cmd := checkVerb(a, steps.HTTP, cli.Help{
		Use:     "http URL",
		Short:   "Make one GET request and test the answer",
		Long:    "The URL may have $PORT in it, or be only a path on the application of --serve.",
		Example: "wheelhouse check http /health --expect-text ok --serve 'go run .'",
	}, func(_ context.Context, url string) ([]steps.Step, error) {
		switch {
		case strings.TrimSpace(url) == "":
			return nil, cli.Usagef("URL is empty")
		case slices.ContainsFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }):
			return nil, cli.Usagef("--expect-text is empty, which every answer would meet; give the text, or leave the flag out")
		}
		return steps.Request(url, status, texts), nil
	})
	cmd.Flags().StringArrayVar(&texts, "expect-text", nil, "`TEXT` that the body must have; it may be repeated")
	cmd.Flags().IntVar(&status, "expect-status", 0, "the `STATUS` that the answer must have, instead of any 2xx")
	return cmd
}

func checkStepsFile(a *cli.App, kind steps.Kind, short, more, example string) *cobra.Command {
	return checkVerb(a, kind, cli.Help{
		Use:     string(kind) + " STEPS",
		Short:   short,
		Long:    "STEPS is a JSON file, or - for standard input. Screenshots go to WHEELHOUSE_ARTIFACTS,\nor else the current folder." + more,
		Example: example,
	}, func(ctx context.Context, path string) ([]steps.Step, error) {
		data, err := readSteps(ctx, a.IO.In, path)
		if err != nil {
			return nil, err
		}
		parsed, err := steps.Parse(kind, data)
		if err != nil {
			return nil, fmt.Errorf("cannot use the steps in %s\n%w", map[bool]string{true: "standard input", false: path}[path == "-"], err)
		}
		return parsed, nil
	})
}

// readSteps gives up on a pipe or a terminal when ctx ends. The read itself ends with the process.
func readSteps(ctx context.Context, in io.Reader, path string) (data []byte, err error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the steps: %w; a task's check sees only files that are committed", err)
		}
		defer file.Close()
		in = file
	}
	return cli.Interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(in, steps.MaxFileBytes+1)) })
}

// checkVerb returns a command that takes one argument, from which load makes the steps.
func checkVerb(a *cli.App, kind steps.Kind, h cli.Help, load func(context.Context, string) ([]steps.Step, error)) *cobra.Command {
	check := steps.Check{Kind: kind}
	var verbose bool
	_, argument, _ := strings.Cut(h.Use, " ")
	h.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return cli.Usagef("it takes one argument, %s, and was given %d; put quotes round the command of --serve", argument, len(args))
		}
		return nil
	}
	cmd := cli.Verb(h, func(ctx context.Context, args []string) (err error) {
		if check.Timeout <= 0 || check.StartTimeout <= 0 {
			return cli.Usagef("--timeout and --serve-timeout must be above zero")
		}
		if check.Steps, err = load(ctx, args[0]); err != nil {
			return err
		}
		check.Folder = a.IO.Getenv("WHEELHOUSE_ARTIFACTS")
		check.Name = "step"
		if args[0] != "-" {
			check.Name = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
		}
		p := &checkProgress{app: a, total: len(check.Steps)}
		check.Report = p.step
		if verbose {
			check.Output = p
		}
		err = check.Run(ctx)
		p.flush()
		if errors.Is(err, steps.ErrFailed) {
			return cli.ErrReported
		}
		return err
	})
	flags := cmd.Flags()
	flags.StringVar(&check.Serve, "serve", "", "a shell `COMMAND` that runs the application, given a free PORT, and is stopped afterwards")
	cli.DurationVar(flags, &check.StartTimeout, "serve-timeout", steps.DefaultStartTimeout, "how long the application may take to be ready, as a `DURATION`")
	cli.DurationVar(flags, &check.Timeout, "timeout", steps.DefaultTimeout, "how long each step may take, as a `DURATION`")
	flags.BoolVar(&verbose, "verbose", false, "show all that the application prints, and not only its last lines after a failure")
	return cmd
}
