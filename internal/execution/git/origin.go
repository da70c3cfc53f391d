package git

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wheelhouse/internal/support/location"
)

// Origin is a repository, and the means by which it may be reached.
type Origin struct {
	// URL may also be an absolute path, or git's USER@HOST:PATH.
	URL string
	// Credential is a token, or USER:PASSWORD. It is offered only to URL's own host, over HTTP or HTTPS.
	Credential string
	// Ambient lets git use the service's own configuration, credential helpers and SSH keys. Otherwise it speaks only HTTP and
	// HTTPS, and follows no redirect.
	Ambient bool
	// Addresses, if any, are the only ones at which git looks for URL's host.
	Addresses []string
}

// LocalPath returns the folder that a repository's address names, if it is on this host.
func LocalPath(repo string) (string, bool) {
	if address, err := url.Parse(repo); err == nil && address.Scheme == "file" {
		return address.Path, true
	}
	return repo, filepath.IsAbs(repo)
}

// credentialHelper answers from the environment, which keeps the credential out of files and command lines.
const credentialHelper = `!f() { [ "$1" != get ] || printf 'username=%s\npassword=%s\n' "$WHEELHOUSE_GIT_USER" "$WHEELHOUSE_GIT_PASSWORD"; }; f`

// access returns the options and the environment of a git that contacts a remote origin. home holds no user's files.
func (o Origin) access(home string) (options, env []string) {
	set := func(key, value string) { options = append(options, "-c", key+"="+value) }
	scheme, endpoint := location.Endpoint(o.URL)
	if o.Ambient {
		env = append(hostEnv(), "GIT_ALLOW_PROTOCOL=git:http:https:ssh")
	} else {
		// Without a HOME, curl would find the user's .netrc.
		env = bareEnv(noGlobalConfig, "HOME="+home, "GIT_ALLOW_PROTOCOL=http:https")
		env = append(env, slices.DeleteFunc(os.Environ(), func(entry string) bool {
			return !strings.HasPrefix(entry, "GIT_SSL_CA") && !strings.HasPrefix(entry, "SSL_CERT_")
		})...)
		set("http.followRedirects", "false")
	}
	if len(o.Addresses) > 0 {
		set("http.curloptResolve", endpoint+":"+strings.Join(o.Addresses, ","))
	}
	if o.Credential != "" {
		user, password, both := strings.Cut(strings.TrimSpace(o.Credential), ":")
		if !both {
			user, password = "x-access-token", user
		}
		set("credential.helper", "") // The host's own helpers would store it.
		set(fmt.Sprintf("credential.%s://%s.helper", scheme, strings.TrimSuffix(endpoint, ":"+location.DefaultPort(scheme))), credentialHelper)
		env = append(env, "WHEELHOUSE_GIT_USER="+user, "WHEELHOUSE_GIT_PASSWORD="+password)
	}
	return options, append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0")
}

// hostEnv is the service's own environment, which has its credentials for remote repositories.
func hostEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
		}, name)
	})
}
