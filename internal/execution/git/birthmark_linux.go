package git

import (
	"crypto/sha256"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// birthmark outlasts a restart and a change of the machine's name. Inodes are used again, so it has the time of creation too.
func birthmark(path string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Btime.Sec == 0 {
		return ""
	}
	machine, _ := os.ReadFile("/etc/machine-id") // It parts machines made from one image. Most containers have none.
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(machine, stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)))
}
