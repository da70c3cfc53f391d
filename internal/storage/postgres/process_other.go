//go:build !linux

package postgres

import "syscall"

// inheritedPath is the real path, as only Linux can look through a descriptor.
func inheritedPath(path string) string { return path }

// signalOnParentDeath does nothing here: the next Start stops the survivor.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}
