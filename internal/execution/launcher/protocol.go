//go:build unix

package launcher

import "time"

const (
	// launcherName is the launcher's argv[0], by which Main knows it.
	launcherName = "wheelhouse-launcher"
	// controlFD is the launcher's end of the socket.
	controlFD = 3
	// portsFD is the ruleset for DenyPorts, if the request says that there is one.
	portsFD = 4
	// grace is the time between SIGTERM and SIGKILL.
	grace = 2 * time.Second
)

// request is the one message from the service. Messages are gob, which unlike
// JSON keeps arguments that are not UTF-8.
type request struct {
	Args, Env []string
	Dir       string
	Sandbox   *Sandbox
	// View says that the launcher has namespaces of its own.
	View bool
	// Ports says that portsFD is open.
	Ports bool
	// Probe asks for the sandbox to be set up and nothing to be run.
	Probe bool
	// Mark is inherited by the whole tree, to find it if the launcher is killed.
	Mark uint64
}

// started is the launcher's first answer. An Exit follows unless it has a Failure.
type started struct {
	PID      int
	Failure  string
	NotFound bool
}
