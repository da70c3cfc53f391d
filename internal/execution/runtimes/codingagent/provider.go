package codingagent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/meterproxy"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/netguard"
)

var providerURLs = map[v1.Model_Provider]string{
	v1.Model_anthropic: "https://api.anthropic.com",
	v1.Model_openai:    "https://api.openai.com/v1",
	v1.Model_ollama:    "http://127.0.0.1:11434",
}

// provider fills in where a model's calls go, and with what credential.
func (p Program) provider(assignment *v1.Assignment) (meterproxy.Config, error) {
	model, allowance := assignment.GetModel(), assignment.GetAllowance()
	config := meterproxy.Config{API: p.API, Model: model}
	if model.GetLane() == v1.Model_subscription {
		switch {
		case !allowance.GetLogins():
			return config, Unavailablef("the model %s needs the host's login to %s, which the operator has not allowed this org", model.GetName(), p.Name)
		case model.GetUrl() != "":
			return config, Unavailablef("the host's login is sent only to its provider: remove the url of the model %s", model.GetName())
		}
		if p.Family != nil {
			config.Family = p.Family(model.GetId())
		}
		login, err := url.Parse(p.LoginURL)
		if err != nil {
			return config, err
		}
		config.Endpoint = p.LoginURL + p.API.Path()
		config.Credential = p.Login
		config.Client = netguard.Client([]string{login.Host})
		_, err = p.Login()
		return config, err
	}

	base := strings.TrimRight(cmp.Or(model.GetUrl(), providerURLs[model.GetProvider()]), "/")
	if model.GetProvider() != v1.Model_openai {
		base = strings.TrimSuffix(base, "/v1") + "/v1"
	}
	credential := meterproxy.Credential{Header: http.Header{}, Secret: strings.TrimSpace(assignment.GetKeys()[model.GetSecret()])}
	switch {
	case credential.Secret == "" && model.GetSecret() != "":
		return config, Unavailablef("the model %s has no key: run `wheelhouse secret set %s`", model.GetName(), model.GetSecret())
	case credential.Secret == "":
	case model.GetProvider() == v1.Model_anthropic:
		credential.Header.Set("X-Api-Key", credential.Secret)
	default:
		credential.Header.Set("Authorization", "Bearer "+credential.Secret)
	}
	config.Endpoint, config.Client = base+p.API.Path(), netguard.Client(allowance.GetEndpoints())
	config.Credential = func() (meterproxy.Credential, error) { return credential, nil }
	return config, nil
}

// environment returns a site's variables without those that configure the program or hold the model's key.
func (p Program) environment(site []string, assignment *v1.Assignment) []string {
	key := strings.TrimSpace(assignment.GetKeys()[assignment.GetModel().GetSecret()])
	direct := "127.0.0.1"
	env := slices.DeleteFunc(site, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if strings.EqualFold(name, "NO_PROXY") {
			direct += "," + value
		}
		return key != "" && strings.TrimSpace(value) == key ||
			slices.ContainsFunc(p.Variables, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	return append(env, "NO_PROXY="+direct, "no_proxy="+direct)
}

// ReadLogin decodes a file of the host user's. It is in the folder that the variable names, or else in the one in their home.
func ReadLogin(variable, folder, file string, login any) error {
	dir := os.Getenv(variable)
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		dir = filepath.Join(home, folder)
	}
	content, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return err
	}
	return json.Unmarshal(content, login)
}

// Unavailablef returns a *runtimes.Unavailable.
func Unavailablef(format string, args ...any) error {
	return &runtimes.Unavailable{Detail: fmt.Sprintf(format, args...)}
}
