//go:build unix

package git

import (
	"os"
	"os/exec"
	"syscall"
)

// asOwner makes a root process's command run as the owner of path.
func asOwner(cmd *exec.Cmd, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && os.Geteuid() == 0 && owner.Uid != 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	return nil
}
