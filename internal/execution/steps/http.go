package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const maxBodyBytes = 32 << 20

// Request returns the steps of an HTTP check: one GET, and each text expected in its body. A zero status means any success.
func Request(address string, status int, texts []string) []Step {
	steps := []Step{{Action: "get", URL: address, Status: status}}
	for _, text := range texts {
		steps = append(steps, Step{Action: "expect_text", Value: text})
	}
	return steps
}

// fetcher is the driver of HTTP checks.
type fetcher struct {
	app  *application
	body string
}

func (f *fetcher) ready(ctx context.Context) error { return f.app.listening(ctx) }

func (f *fetcher) do(ctx context.Context, step Step) error {
	if step.Action == "expect_text" {
		return expect("the body", f.body, step.Value)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, step.URL, nil)
	if err != nil {
		return err
	}
	req.Close = true
	client := &http.Client{}
	if step.Status/100 == 3 {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	res, err := client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // The step's line has the URL.
	} else if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(io.LimitReader(res.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return fmt.Errorf("the body was cut short: %w", err)
	case len(body) > maxBodyBytes:
		return fmt.Errorf("the body is over the limit of %d MiB", maxBodyBytes>>20)
	}
	f.body = string(body)
	return expectStatus(res.StatusCode, step)
}

func (*fetcher) screenshot(context.Context) ([]byte, error) { return nil, nil }
func (*fetcher) clues() []string                            { return nil }
func (*fetcher) close()                                     {}
