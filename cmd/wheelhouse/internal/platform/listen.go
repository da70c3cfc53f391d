package platform

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/support/certs"
)

// The addresses of the hub and of the embedded NATS server, when no flag gives them.
const (
	DefaultListen     = "127.0.0.1:7420"
	DefaultNATSListen = "127.0.0.1:4222"
)

const (
	anyPort  = "127.0.0.1:0"
	natsPort = "4222"
)

// listen opens the address that a flag gives.
func listen(flag, address string) (net.Listener, error) {
	_, port, err := net.SplitHostPort(address)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return nil, cli.Usagef("%s is %q, which is not HOST:PORT; write, say, %s, or port 0 for any free one", flag, address, DefaultListen)
	}
	listener, err := net.Listen("tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is already in use; stop what listens there, or choose another address with %s (port 0 takes any free one)", address, flag)
	case err != nil:
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return listener, nil
}

// natsAddress checks the address that was asked for. Without one it takes the first that is free of the last run's,
// so that subscribers find it again, the usual one, and any.
func natsAddress(cfg Config, last Address) (string, error) {
	free := func(address string) error {
		listener, err := listen("--nats-listen", address)
		if err != nil {
			return err
		}
		return listener.Close()
	}
	if cfg.NATSListen != "" {
		return cfg.NATSListen, free(cfg.NATSListen)
	}
	if u, err := url.Parse(last.NATS); err == nil && u.Port() != "" {
		if address := net.JoinHostPort("127.0.0.1", u.Port()); free(address) == nil {
			return address, nil
		}
	}
	// Only the hub at the usual address tries the usual port, so hubs that start together do not race for it.
	if cfg.Listen == DefaultListen && free(DefaultNATSListen) == nil {
		return DefaultNATSListen, nil
	}
	return anyPort, nil
}

// localURL is how this machine reaches a listener, by a name that its certificate has. The pair may be nil.
func localURL(address *net.TCPAddr, pair *certs.Pair) string {
	host := address.IP
	if host.IsUnspecified() {
		host = net.IPv4(127, 0, 0, 1)
	}
	scheme := "http://"
	name := host.String()
	if pair != nil {
		scheme = "https://"
		leaf := pair.Current().Leaf
		if i := slices.IndexFunc(leaf.DNSNames, func(n string) bool { return !strings.HasPrefix(n, "*") }); i >= 0 && leaf.VerifyHostname(name) != nil {
			name = leaf.DNSNames[i]
		}
	}
	return scheme + net.JoinHostPort(name, strconv.Itoa(address.Port))
}

// privatePorts lists the ports behind a database URL and an external NATS URL, which may be empty.
func privatePorts(databaseURL, natsURL string) ([]int, error) {
	database, err := pgconn.ParseConfig(databaseURL)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read a file that --database-url names: %w", file)
	}
	if err != nil {
		// The parser's own words may repeat a password.
		return nil, cli.Usagef("--database-url cannot be read; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	ports := []int{int(database.Port)}
	for server := range strings.SplitSeq(natsURL, ",") {
		if u, err := url.Parse(strings.TrimSpace(server)); err == nil && u.Host != "" {
			if port, err := strconv.ParseUint(cmp.Or(u.Port(), natsPort), 10, 16); err == nil {
				ports = append(ports, int(port))
			}
		}
	}
	return ports, nil
}
