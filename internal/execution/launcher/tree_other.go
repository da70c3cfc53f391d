//go:build unix && !linux

package launcher

import (
	"os"
	"syscall"
	"time"
)

// tree is the command's process group: outside Linux, orphans cannot be adopted.
type tree struct {
	root int
	view bool
}

func (t tree) signal(sig syscall.Signal) { _ = syscall.Kill(-t.root, sig) }

// lingers reports, after a pause, that the group has outlived the command.
func (t tree) lingers() bool {
	if syscall.Kill(-t.root, 0) != nil {
		return false
	}
	time.Sleep(10 * time.Millisecond)
	return true
}

func (tree) exceeded(Limits) string { return "" }

func killStrays(root int, _ uint64) {
	if root > 0 {
		tree{root: root}.signal(syscall.SIGKILL)
	}
}

func executable() (string, error) { return os.Executable() }

func support() (view bool, err error) { return false, Available() }

func launcherAttr(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func startCommand(req request) (int, error) { return fork(req, &syscall.SysProcAttr{}) }
