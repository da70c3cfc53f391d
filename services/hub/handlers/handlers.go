// Package handlers implements the API's services, one type for each, whose fields are all that it uses.
//
// Who may call a method is its `(access)` option in proto/wheelhouse/v1. Before a handler runs, package rpc has
// checked that rule and validated the request. So any method may return Unauthenticated, Denied, Invalid or TooMany,
// and one that names an org also the errors that package dispatch lists. A handler's comment gives what it adds to
// those, and to the comment of its method in the proto file. Errors are named by their fault.Kind. A method that is
// for one level is for those above it too: viewer, member, admin, operator.
package handlers

import (
	"connectrpc.com/connect/v2"

	"wheelhouse/services/hub/require"
)

// Register takes a service's generated function, such as RegisterTaskServiceHandler, and returns one that adds the
// service to a server, or fails if a field of the service is not set.
func Register[Handler any](server *connect.Server, register func(*connect.Server, Handler)) func(service Handler) error {
	return func(service Handler) error {
		if err := require.Fields(service); err != nil {
			return err
		}
		register(server, service)
		return nil
	}
}
