//go:build linux

package main

import (
	"fmt"
	"os"

	"github.com/prometheus/procfs"
)

const ticksASecond = 100

// cpu has the seconds that each party has used so far.
type cpu struct{ services, clients, postgres float64 }

// cpu reads what it can: a figure that explains a result is not worth failing it for.
func (s *services) cpu() (used cpu) {
	all, _ := procfs.AllProcs()
	stats := map[int]procfs.ProcStat{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil {
			stats[stat.PID] = stat
		}
	}
	for _, stat := range stats {
		for parent := stat.PPID; stat.Comm == "postgres" && parent != 0; parent = stats[parent].PPID {
			if parent == os.Getpid() {
				used.postgres += stat.CPUTime() + float64(stat.CUTime+stat.CSTime)/ticksASecond
			}
		}
	}
	used.services = stats[s.process.Process.Pid].CPUTime()
	used.clients = stats[os.Getpid()].CPUTime()
	return used
}

func (c cpu) since(before cpu, n int) string {
	each := 1e6 / float64(n)
	return fmt.Sprintf("services %.0f µs, clients %.0f µs, Postgres %.0f µs",
		(c.services-before.services)*each, (c.clients-before.clients)*each, (c.postgres-before.postgres)*each)
}

// peakMemory is the most that the services' process has had resident, in bytes.
func (s *services) peakMemory() (uint64, error) {
	process, err := procfs.NewProc(s.process.Process.Pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return status.VmHWM, err
}
