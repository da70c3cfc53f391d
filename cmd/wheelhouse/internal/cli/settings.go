package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"wheelhouse/internal/support/certs"
	"wheelhouse/internal/wire/client"
)

// Settings say which hub and org to call, and as whom.
type Settings struct {
	Server string
	Token  string
	// Org may be empty: the hub then takes the token's org, or the only one.
	Org string
	// CAFile names an authority to trust besides the system's. It may be empty.
	CAFile string
}

// Settings takes each setting from its flag, or else the environment, or else the saved context.
func (a *App) Settings() (Settings, error) {
	s := Settings{
		Server: cmp.Or(a.flags.Server, a.IO.Getenv("WHEELHOUSE_SERVER")),
		Token:  strings.TrimSpace(cmp.Or(a.flags.Token, a.IO.Getenv("WHEELHOUSE_TOKEN"))),
		Org:    cmp.Or(a.flags.Org, a.IO.Getenv("WHEELHOUSE_ORG")),
		CAFile: a.CAFile(),
	}
	saved, err := LoadContext(a.IO.Getenv)
	if err != nil && (s.Server == "" || s.Token == "") {
		return s, err
	}
	s.Server = cmp.Or(s.Server, saved.Server)
	if s.Server == "" {
		return s, errors.New("no hub is known; start one with `wheelhouse up`, or name one with --server or WHEELHOUSE_SERVER")
	}
	if s.Server, err = ServerURL(s.Server); err != nil {
		return s, err
	}
	if s.Server == saved.Server {
		s.Org = cmp.Or(s.Org, saved.Org)
		s.CAFile = cmp.Or(s.CAFile, saved.CAFile)
		if s.Token == "" {
			if s.Token, err = saved.ReadToken(); err != nil {
				return s, err
			}
		}
	}
	switch {
	case s.Token == "":
		return s, fmt.Errorf("there is no token for %s; give --token or set WHEELHOUSE_TOKEN (a saved token goes only to the saved server)", s.Server)
	case strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return s, errors.New("the token has spaces or other characters that no token has; copy it again")
	}
	return s, nil
}

// CAFile is the authority that a flag or the environment names, if either does.
func (a *App) CAFile() string { return cmp.Or(a.flags.CAFile, a.IO.Getenv("WHEELHOUSE_CA_FILE")) }

// HTTP returns what carries requests to the hub.
func (s Settings) HTTP() (*http.Client, error) {
	trust, err := certs.Trusting(s.CAFile)
	return client.HTTP(trust), err
}

// ServerURL gives a hub's address one spelling, so that two can be compared. HOST:PORT means plain HTTP.
func ServerURL(text string) (string, error) {
	address := strings.TrimSpace(text)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.Contains(address, ",") || u.Scheme != "http" && u.Scheme != "https" {
		return "", Usagef("%q is not a hub's address; write http://HOST:PORT or https://HOST", text)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// IsLoopback reports whether a hub's address is this machine's.
func IsLoopback(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || address.IsLoopback()
}

// Named returns the server and the org that a flag or the environment names. Either may be empty.
func (a *App) Named() (server, org string) {
	return cmp.Or(a.flags.Server, a.IO.Getenv("WHEELHOUSE_SERVER")), cmp.Or(a.flags.Org, a.IO.Getenv("WHEELHOUSE_ORG"))
}

// Flags returns the settings exactly as the command line gave them. Any may be empty.
func (a *App) Flags() Settings { return a.flags }
