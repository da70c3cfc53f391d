package host

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
)

const (
	// leastFree is the room below which no work starts, and no failure is a worker's.
	leastFree = 64 << 20
	// A tool that runs out of room often deletes its files as it fails. Below tightFree, its complaint is believed.
	tightFree = 2 << 30
	// Below LowFree, no work is claimed.
	LowFree = 512 << 20
	// MaxHome bounds a worker's home and a pod's cache.
	MaxHome = 10 << 30
)

// NeedRoom returns an error if the disk is full, given what a failed step printed.
func (h *Host) NeedRoom(printed string) error {
	usage, err := disk.Usage(h.Folders.dir)
	if err != nil {
		return nil //nolint:nilerr // A file system that does not report its room is not full for that.
	}
	complained := strings.Contains(strings.ToLower(printed), "no space left on device")
	if usage.Free < leastFree || usage.InodesTotal > 0 && usage.InodesFree == 0 || complained && usage.Free < tightFree {
		return fmt.Errorf("the disk of the worker folder %s is full, with %d MiB free: make room there", h.Folders.dir, usage.Free>>20)
	}
	return nil
}

// Low reports whether the disk is too full to take on work.
func (f *Folders) Low() bool {
	usage, err := disk.Usage(f.dir)
	return err == nil && (usage.Free < LowFree || usage.InodesTotal > 0 && usage.InodesFree < 1000)
}

// Trim empties the idle homes and caches that hold more than limit bytes.
func (f *Folders) Trim(limit int64) {
	for _, org := range f.OrgDirs() {
		for _, owner := range Owners(org) {
			for _, name := range []string{"home", "homes", "cache"} {
				if dir := filepath.Join(owner, name); holdsMore(dir, limit) {
					f.Remove(f.discardPart(owner, dir))
				}
			}
		}
	}
}

func holdsMore(dir string, limit int64) bool {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				limit -= info.Size()
			}
		}
		if limit < 0 {
			return fs.SkipAll
		}
		return nil
	})
	return limit < 0
}
