package netguard

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "ssh": "22", "git": "9418"}

// DefaultPort returns the port of an address that has this scheme and names none.
func DefaultPort(scheme string) string { return defaultPorts[scheme] }

// Endpoint returns the scheme and the HOST:PORT of a URL, or of git's form USER@HOST:PATH.
func Endpoint(location string) (scheme, endpoint string) {
	if address, err := url.Parse(location); err == nil && address.Host != "" {
		return address.Scheme, net.JoinHostPort(strings.ToLower(address.Hostname()), cmp.Or(address.Port(), DefaultPort(address.Scheme)))
	}
	host, _, _ := strings.Cut(location, ":")
	return "ssh", strings.ToLower(host[strings.LastIndex(host, "@")+1:]) + ":22"
}
