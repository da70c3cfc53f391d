//go:build !linux

package eventlog

import "os"

// The file is opened as the process starts, before an upgrade can give its path to another.
var programFile, errProgramFile = func() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path) //nolint:gosec // It is this program's own path.
}()

// openProgram returns the file that this process was started from. It may be called once.
func openProgram() (*os.File, error) { return programFile, errProgramFile }
