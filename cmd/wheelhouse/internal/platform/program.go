package platform

import (
	"os"
	"os/exec"

	"wheelhouse/cmd/wheelhouse/internal/term"
)

// Program is what the user types to run this program.
func Program() string {
	const name = "wheelhouse"
	path, _ := exec.LookPath(name)
	self, _ := os.Executable()
	onPath, _ := os.Stat(path)
	running, _ := os.Stat(self)
	if os.SameFile(onPath, running) { // False if any of these failed.
		return name
	}
	return term.Quote(os.Args[0])
}
