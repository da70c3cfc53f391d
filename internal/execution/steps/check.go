package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wheelhouse/internal/support/retry"
)

// The defaults of a Check's times.
const (
	DefaultTimeout      = 15 * time.Second
	DefaultStartTimeout = 2 * time.Minute
)

// Check is steps and their surroundings. Programs are found, and the application is run, in the process's environment.
type Check struct {
	Kind  Kind
	Steps []Step
	// Serve is a shell command that starts the application. It may be empty.
	Serve string
	// Output, if set, gets what the application prints.
	Output io.Writer
	// Folder takes the screenshots, and Name begins the names of those without a path.
	Folder, Name string
	// Timeout is for one step, and StartTimeout for the application to be ready.
	Timeout, StartTimeout time.Duration
	// Report is told of each step as it ends.
	Report func(Outcome)
}

// Outcome is how a step went.
type Outcome struct {
	// Number counts from 1.
	Number int
	Step   Step
	Err    error
	// Screenshot is the path of the file that was saved, if one was.
	Screenshot string
	// Clues are lines that may explain a failure, such as the page's errors.
	Clues []string
}

// ErrFailed means that a step failed, and Report has been told why.
var ErrFailed = errors.New("a step failed")

// driver performs the steps of one kind, other than waits and screenshots.
type driver interface {
	// ready returns nil once the application can take the first step, and until then says what is missing.
	ready(ctx context.Context) error
	do(ctx context.Context, step Step) error
	// screenshot returns a PNG, or nothing if there is no screen.
	screenshot(ctx context.Context) ([]byte, error)
	clues() []string
	close()
}

// Run performs the steps in order until one fails. All that it started has ended when it returns.
func (c Check) Run(ctx context.Context) error {
	app := &application{command: c.Serve, echo: c.Output}
	if err := app.choosePort(); err != nil {
		return err
	}
	steps := slices.Clone(c.Steps)
	for i := range steps {
		if err := app.locate(&steps[i]); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	driver, err := c.open(ctx, app)
	if err != nil {
		return err
	}
	defer driver.close()
	if c.Serve != "" {
		if err := app.start(ctx); err != nil {
			return err
		}
		defer app.process.Stop()
		if err := app.await(ctx, cmp.Or(c.StartTimeout, DefaultStartTimeout), driver.ready); err != nil {
			return err
		}
	}
	for i, step := range steps {
		outcome := c.perform(ctx, driver, Outcome{Number: i + 1, Step: step}, app)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c.Report(outcome)
		if outcome.Err != nil {
			return ErrFailed
		}
	}
	return nil
}

func (c Check) open(ctx context.Context, app *application) (driver, error) {
	switch c.Kind {
	case Browser:
		return openBrowser(ctx, app)
	case Desktop:
		return openDesktop(ctx, app)
	}
	return &fetcher{app: app}, nil
}

func (c Check) perform(ctx context.Context, d driver, o Outcome, app *application) Outcome {
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	if o.Step.Action == "goto" { // A development server may build a page when it is first asked for it.
		timeout = max(timeout, cmp.Or(c.StartTimeout, DefaultStartTimeout))
	}
	limited, cancel := context.WithTimeout(ctx, timeout+o.Step.Pause)
	defer cancel()
	switch o.Step.Action {
	case "wait", "sleep":
		o.Err = pause(limited, o.Step.Pause)
	case "screenshot":
		o.Screenshot, o.Err = c.capture(ctx, d, cmp.Or(o.Step.Path, fmt.Sprintf("%s-%d.png", c.Name, o.Number)))
	default:
		o.Err = d.do(limited, o.Step)
	}
	switch {
	case errors.Is(o.Err, context.DeadlineExceeded):
		o.Err = fmt.Errorf("no answer came within %s; allow more with --timeout", timeout)
	case o.Err != nil && limited.Err() != nil:
		o.Err = fmt.Errorf("after %s, %w", timeout, o.Err)
	}
	o.Err = cmp.Or(app.crashed(), o.Err)
	if o.Err != nil {
		var err error
		o.Screenshot, err = c.capture(ctx, d, fmt.Sprintf("%s-%d-failed.png", c.Name, o.Number))
		if err != nil {
			o.Clues = []string{err.Error()}
		}
		o.Clues = slices.Concat(o.Clues, d.clues(), app.clues())
	}
	return o
}

func (c Check) capture(ctx context.Context, d driver, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, max(c.Timeout, DefaultTimeout))
	defer cancel()
	picture, err := d.screenshot(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot take a screenshot: %v", err) //nolint:errorlint // It is not the step that timed out.
	}
	if picture == nil {
		return "", nil
	}
	path := filepath.Join(c.Folder, name)
	err = os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, picture, 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("cannot save the screenshot: %w; set WHEELHOUSE_ARTIFACTS to a folder that can be written", err)
	}
	return path, nil
}

// polling spaces the looks at an application that is not yet as a step expects.
var polling = retry.Backoff{First: 50 * time.Millisecond, Longest: 50 * time.Millisecond}

// eventually tries until it succeeds, or fails with retry.Stop. If ctx ends first, it returns the last error that ctx did not cause.
func eventually(ctx context.Context, try func() error) error {
	var lastInTime error
	err := retry.Do(ctx, polling, func(int) error {
		err := try()
		if ctx.Err() == nil {
			lastInTime = err
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return cmp.Or(lastInTime, ctx.Err())
	}
	return err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// collapseSpace makes each run of white space one space.
func collapseSpace(text string) string { return strings.Join(strings.Fields(text), " ") }

// expect requires that text has the wanted text, however either is spaced.
func expect(where, text, wanted string) error {
	text = collapseSpace(text)
	if strings.Contains(text, collapseSpace(wanted)) {
		return nil
	}
	if runes := []rune(text); len(runes) > 300 {
		text = string(runes[:300]) + "…"
	}
	return fmt.Errorf("%s lacks that text; it has %q", where, text)
}

func expectStatus(status int, step Step) error {
	switch {
	case step.Status != 0 && status != step.Status:
		return fmt.Errorf("the status is %d, and not %d", status, step.Status)
	case step.Status == 0 && status >= 300 && status != 304:
		return fmt.Errorf("the status is %d", status)
	}
	return nil
}
