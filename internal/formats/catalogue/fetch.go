package catalogue

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"wheelhouse/internal/support/usertext"
)

// The addresses of the published lists.
const (
	OpenRouterURL = "https://openrouter.ai/api/v1/models"
	AnalysisURL   = "https://artificialanalysis.ai/api/v2/data/llms/models"
)

// Fetch downloads a list. A key, if there is one, is sent in X-Api-Key, and redirects are then refused so that it
// goes to no other host.
func Fetch(ctx context.Context, url, key string) (*List, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Timeout: time.Minute}
	if key != "" {
		req.Header.Set("X-Api-Key", key)
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	res, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	switch res.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized:
		return nil, fmt.Errorf("%s answered %s: the key is missing or wrong", req.URL.Host, res.Status)
	case http.StatusTooManyRequests:
		return nil, fmt.Errorf("%s answered %s: try again later", req.URL.Host, res.Status)
	default:
		return nil, fmt.Errorf("%s answered %s", req.URL.Host, res.Status)
	}
	data, err := io.ReadAll(io.LimitReader(res.Body, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	// A response is not a file that the user could save again, so a stray byte in a description must not refuse it.
	return parseJSON(string(usertext.Unmark(data)), time.Now())
}
