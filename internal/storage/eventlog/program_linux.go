package eventlog

import "os"

// openProgram opens the file that this process was started from, even if its path has since been given to another.
func openProgram() (*os.File, error) { return os.Open("/proc/self/exe") }
