package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"wheelhouse/internal/support/certs"
	"wheelhouse/internal/support/usertext"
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

// Context is the saved settings. Its token, org and authority apply only to its server.
type Context struct {
	Server string `json:"server"`
	// TokenFile is read at each run, if there is no Token.
	TokenFile string `json:"tokenFile,omitempty"`
	Token     string `json:"token,omitempty"`
	Org       string `json:"org,omitempty"`
	CAFile    string `json:"caFile,omitempty"`
}

// Settings takes each setting from its flag, or else the environment, or else the saved context.
func (a *App) Settings() (Settings, error) {
	s := Settings{
		Server: cmp.Or(a.flags.Server, a.IO.Getenv("WHEELHOUSE_SERVER")),
		Token:  strings.TrimSpace(cmp.Or(a.flags.Token, a.IO.Getenv("WHEELHOUSE_TOKEN"))),
		Org:    cmp.Or(a.flags.Org, a.IO.Getenv("WHEELHOUSE_ORG")),
		CAFile: a.CAFile(),
	}
	saved, err := loadContext(a.IO.Getenv)
	if err != nil && (s.Server == "" || s.Token == "") {
		return s, err
	}
	if s.Server = cmp.Or(s.Server, saved.Server); s.Server == "" {
		return s, errors.New("no hub is known; start one with `wheelhouse up`, or name one with --server or WHEELHOUSE_SERVER")
	}
	if s.Server, err = serverURL(s.Server); err != nil {
		return s, err
	}
	if s.Server == saved.Server {
		s.Org, s.CAFile = cmp.Or(s.Org, saved.Org), cmp.Or(s.CAFile, saved.CAFile)
		if s.Token == "" {
			if s.Token, err = saved.token(); err != nil {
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

func (c Context) token() (string, error) {
	if c.Token != "" || c.TokenFile == "" {
		return c.Token, nil
	}
	data, err := os.ReadFile(c.TokenFile)
	if err != nil {
		return "", fmt.Errorf("cannot read the saved context's token: %w; run `wheelhouse up` again, or give --token", err)
	}
	return strings.TrimSpace(string(usertext.Unmark(data))), nil
}

// serverURL gives a hub's address one spelling, so that two can be compared. HOST:PORT means plain HTTP.
func serverURL(text string) (string, error) {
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

// LoadContext returns the saved context, which is empty if none has been saved.
func LoadContext() (Context, error) { return loadContext(os.Getenv) }

// SaveContext replaces the saved context. Only the user can read it.
func SaveContext(c Context) error { return saveContext(os.Getenv, c) }

func contextPath(getenv func(string) string) (string, error) {
	dir := getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		var err error
		if dir, err = os.UserConfigDir(); err != nil {
			return "", fmt.Errorf("there is no folder for the saved context: %w", err)
		}
	}
	return filepath.Join(dir, "wheelhouse", "context.json"), nil
}

func loadContext(getenv func(string) string) (Context, error) {
	path, err := contextPath(getenv)
	if err != nil {
		return Context{}, nil // Without a home, nothing can have been saved.
	}
	var c Context
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil {
		err = json.Unmarshal(usertext.Unmark(data), &c)
	}
	if err == nil {
		c.Server, err = serverURL(c.Server)
	}
	if err != nil {
		return Context{}, fmt.Errorf("cannot read the saved context in %s: %s; replace it with `wheelhouse context set`", path, err.Error())
	}
	return c, nil
}

func saveContext(getenv func(string) string, c Context) error {
	path, err := contextPath(getenv)
	if err != nil {
		return err
	}
	if c.Server, err = serverURL(c.Server); err != nil {
		return err
	}
	for _, file := range []*string{&c.TokenFile, &c.CAFile} {
		if *file != "" {
			if *file, err = filepath.Abs(*file); err != nil {
				return err
			}
		}
	}
	data, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = replaceFile(path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot save the context: %w", err)
	}
	return nil
}

// replaceFile writes a file with mode 0600, wholly or not at all.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".context-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
