package worker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/support/netguard"
)

// mayRun returns an error unless the org's commands may run on this host.
func (j *job) mayRun() error {
	switch {
	case j.host.sites.Sandbox != nil || j.assignment.GetAllowance().GetTrusted():
		return nil
	case j.host.config.Dedicated:
		return errors.New("this dedicated host has no sandbox: to run commands unconfined, start it with `wheelhouse serve worker --trusted`")
	}
	return errors.New("this worker host has no sandbox, so it runs only trusted orgs' commands: the operator can use `wheelhouse allow --trusted`")
}

// allowedPath resolves a path of the host's, if the org may use it.
func (j *job) allowedPath(path string) (string, error) {
	resolved := realPath(path)
	holds := func(folder string) bool { return inside(resolved, realPath(folder)) }
	if holds(j.host.config.Dir) || slices.ContainsFunc(j.host.config.Hidden, holds) {
		return "", fmt.Errorf("%s is inside the platform's own folders, which no org may use: give the pod another path", path)
	}
	if !slices.ContainsFunc(j.assignment.GetAllowance().GetPaths(), holds) {
		return "", fmt.Errorf("the org may not use the host's path %s: the operator can use `wheelhouse allow --path %[1]s`", resolved)
	}
	return resolved, nil
}

// reach says how the pod's repository, or a submodule's, may be reached.
func (j *job) reach(ctx context.Context, address string) (git.Origin, error) {
	if path, local := git.LocalPath(address); local {
		resolved, err := j.allowedPath(path)
		return git.Origin{URL: resolved}, err
	}
	scheme, endpoint := netguard.Endpoint(address)
	origin := git.Origin{URL: address, Ambient: slices.Contains(j.assignment.GetAllowance().GetEndpoints(), endpoint)}
	if podScheme, podEndpoint := netguard.Endpoint(j.repo); podScheme == scheme && podEndpoint == endpoint {
		origin.Credential = j.assignment.GetKeys()[j.assignment.GetPod().GetCredential()]
	}
	refuse := func(why string) (git.Origin, error) {
		return git.Origin{}, fmt.Errorf("%s %s: the operator can use `wheelhouse allow --endpoint %s`", git.Display(address), why, endpoint)
	}
	switch {
	case origin.Ambient:
		return origin, nil
	case scheme != "https" && scheme != "http":
		return refuse("is not reached over HTTPS, so it needs the host's own access")
	case scheme == "http" && origin.Credential != "":
		return refuse("would be sent the pod's credential unencrypted")
	}
	name, _, _ := net.SplitHostPort(endpoint)
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	if err != nil {
		return git.Origin{}, fmt.Errorf("%w %s: %w", git.ErrNoRepository, git.Display(address), err)
	}
	for _, ip := range found {
		if ip = ip.Unmap(); !netguard.Public(ip) {
			return refuse("has the private address " + ip.String())
		}
		if text := ip.String(); text != name {
			if ip.Is6() {
				text = "[" + text + "]"
			}
			origin.Addresses = append(origin.Addresses, text)
		}
	}
	return origin, nil
}
