package rest

import (
	"context"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Repository returns the client's repository, under its present name, and GitHub's time.
func (c *Client) Repository(ctx context.Context) (*gh.Repository, time.Time, error) {
	repo, response, err := c.api.Repositories.Get(ctx, c.owner, c.name)
	if err != nil {
		return nil, time.Time{}, failed(fmt.Sprintf("read %s/%s", c.owner, c.name), err)
	}
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return repo, now, nil
}

// Account returns the login that the client writes as.
func (c *Client) Account(ctx context.Context) (string, error) {
	if c.app != nil {
		app, _, err := c.app.api.Apps.Get(ctx, "")
		return app.GetSlug() + "[bot]", failed("sign in as the App", err)
	}
	user, _, err := c.api.Users.Get(ctx, "")
	return user.GetLogin(), failed("sign in", err)
}

// Repositories lists those that the credential reaches.
func (c *Client) Repositories(ctx context.Context) ([]*gh.Repository, error) {
	if c.app == nil {
		repos, err := pages(nil, func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
			return c.api.Repositories.ListByAuthenticatedUser(ctx, &gh.RepositoryListByAuthenticatedUserOptions{ListOptions: page})
		})
		return repos, failed("list the repositories", err)
	}
	installations, err := pages(nil, func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return c.app.api.Apps.ListInstallations(ctx, &page)
	})
	if err != nil {
		return nil, failed("list the App's installations", err)
	}
	var all []*gh.Repository
	for _, installation := range installations {
		repos, err := c.installed(ctx, installation.GetID())
		if err != nil {
			return nil, err
		}
		all = append(all, repos...)
	}
	return all, nil
}

func (c *Client) installed(ctx context.Context, installation int64) ([]*gh.Repository, error) {
	token, err := c.app.mint(ctx, installation, map[string]any{"permissions": map[string]string{"metadata": "read"}})
	if err != nil {
		return nil, err
	}
	api, err := c.signedIn(c.api.BaseURL(), func(context.Context) (string, error) { return token.GetToken(), nil })
	if err != nil {
		return nil, err
	}
	repos, err := pages(nil, func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		list, response, err := api.Apps.ListRepos(ctx, &page)
		if err != nil {
			return nil, nil, err
		}
		return list.Repositories, response, nil
	})
	return repos, failed("list the App's repositories", err)
}
