package postgres

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// unprivileged returns the account that Postgres must switch to, or nil if this
// process is not root. Existing data keeps its owner, unless that is root.
func unprivileged(data string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if info, err := os.Stat(data); err == nil {
		if stat := statOf(info); stat.Uid != 0 {
			return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
		}
	}
	// nobody comes last, because other programs run as nobody too.
	for _, name := range []string{"postgres", "daemon", "nobody"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL cannot run as root, and there is no account named postgres, daemon or nobody: " +
		"create one, or run as an ordinary user")
}

// chownAll gives account everything under dir, as is needed when dir is new or
// root has copied it. The top changes last, so an interrupted run is repeated.
func chownAll(dir string, account *syscall.Credential) error {
	info, err := os.Stat(dir)
	if err != nil || account == nil {
		return err
	}
	data, err := os.Stat(filepath.Join(dir, dataName))
	if statOf(info).Uid == account.Uid && (err != nil || statOf(data).Uid == account.Uid) {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	chown := func(path string) error { return root.Lchown(path, int(account.Uid), int(account.Gid)) }
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return chown(path)
	})
	if err == nil {
		err = chown(".")
	}
	if err != nil {
		return fmt.Errorf("give %s to user %d: %w", dir, account.Uid, err)
	}
	return nil
}

func statOf(info fs.FileInfo) *syscall.Stat_t {
	stat, _ := info.Sys().(*syscall.Stat_t) // Always so on Unix.
	return stat
}
