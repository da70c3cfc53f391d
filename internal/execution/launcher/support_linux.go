package launcher

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// nobody is the user and group of a root service's confined commands.
const nobody = 65534

// The first versions of Landlock with each feature.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiPorts    = 4
	abiScopes   = 6
	abiSockets  = 9
)

// probed keeps a success only, so that a passing shortage of processes or
// memory does not turn the sandbox off for good.
var probed struct {
	sync.Mutex
	ok, view bool
}

// Available returns nil if commands can be confined here, and otherwise
// [ErrUnavailable] with the reason.
func Available() error {
	_, err := support()
	return err
}

// Gaps lists, in sentences for an operator, what the sandbox stops on other
// machines and not on this one. It is empty if there is no sandbox at all.
func Gaps() []string {
	view, err := support()
	if err != nil {
		return nil
	}
	abi, _ := ll.LandlockGetABIVersion()
	var gaps []string
	add := func(open bool, gap string) {
		if open {
			gaps = append(gaps, gap)
		}
	}
	add(!view, "Namespaces are not allowed here, so commands have no /tmp or /dev/shm, can list processes, and can change the modes and times of their user's files.")
	add(abi < abiPorts, "Before Linux 6.7 ports cannot be denied, so only its password guards Postgres.")
	add(abi < abiScopes, "Before Linux 6.12 commands can connect to abstract Unix sockets, such as an X server's.")
	add(abi < abiScopes && !view, "Before Linux 6.12 commands can signal other processes of their user.")
	add(abi < abiSockets && !view, "This kernel lets commands connect to any Unix socket that their user can, such as Docker's or the session bus, and leave the sandbox through it.")
	return gaps
}

// support finds the strongest sandbox that works, by setting it up.
func support() (view bool, err error) {
	probed.Lock()
	defer probed.Unlock()
	if probed.ok {
		return probed.view, nil
	}
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return false, fmt.Errorf("%w: Landlock is off (%w): it needs Linux 5.19 or later, landlock in the lsm= boot option, and a container that allows it", ErrUnavailable, err)
	}
	if abi < abiRefer {
		return false, fmt.Errorf("%w: this kernel's Landlock is too old: use Linux 5.19 or later", ErrUnavailable)
	}
	if err = probe(true); err != nil {
		if abi < abiTruncate {
			return false, fmt.Errorf("%w: allow user namespaces or use Linux 6.2 or later: %w", ErrUnavailable, err)
		}
		if err = probe(false); err != nil {
			return false, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	} else {
		probed.view = true
	}
	probed.ok = true
	return probed.view, nil
}

func probe(view bool) error {
	sandbox, err := Sandbox{}.withDefaults()
	if err != nil {
		return err
	}
	p, err := launch(context.Background(), Command{}, request{Sandbox: sandbox, View: view, Probe: true})
	if err != nil {
		return err
	}
	if exit, _ := p.Wait(); exit.Code != 0 {
		return fmt.Errorf("the launcher ended with code %d while setting it up", exit.Code)
	}
	return nil
}

// executable names this very program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func launcherAttr(view bool) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setsid: true}
	if !view {
		return attr
	}
	attr.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP}
	}
	return attr
}

// Own hands a file or a tree to the user that confined commands run as. It
// follows no link below path, and does nothing unless the service is root and
// has a sandbox.
func Own(path string) error {
	if os.Geteuid() != 0 || Available() != nil {
		return nil //nolint:nilerr // Without a sandbox, commands run as the service's user.
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return os.Lchown(path, nobody, nobody)
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	return filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		if err == nil {
			name, _ = filepath.Rel(path, name)
			err = root.Lchown(name, nobody, nobody) // Through root, in case a folder becomes a link meanwhile.
		}
		if os.IsNotExist(err) {
			return nil
		}
		return err
	})
}
