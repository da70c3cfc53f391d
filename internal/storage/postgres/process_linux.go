package postgres

import "syscall"

// inheritedPath is how a child names the folder that it has as descriptor 3. It
// works whatever the length of the real path and the modes of its parents.
func inheritedPath(string) string { return "/proc/self/fd/3" }

func signalOnParentDeath(attr *syscall.SysProcAttr, signal syscall.Signal) { attr.Pdeathsig = signal }
