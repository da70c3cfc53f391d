package git

import (
	"crypto/sha256"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// folderFingerprint identifies a folder by its machine, inode and time of creation, as an inode alone can be used again.
// It stays the same after a restart or a new host name, and is empty if the file system records no time of creation.
func folderFingerprint(path string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Btime.Sec == 0 {
		return ""
	}
	machine, _ := os.ReadFile("/etc/machine-id") // It tells apart machines made from one image. Most containers have none.
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(machine, stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)))
}
