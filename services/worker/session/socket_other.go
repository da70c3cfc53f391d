//go:build !linux

package session

import (
	"context"
	"net"
)

// dialShared connects to a socket that a command has made. With no sandbox, the command could reach any other itself.
func dialShared(ctx context.Context, path string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}
