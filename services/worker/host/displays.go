package host

import (
	"os"
	"slices"
	"sync"
)

// Displays knows where a host's running activations would share their displays. It is safe for concurrent use.
type Displays struct {
	mu sync.Mutex
	// running is in the order of starting.
	running []Display
}

// Display is where one activation shares its screen.
type Display struct{ WorkerDir, Activation, Socket string }

// Add lists a display until the returned function is called.
func (d *Displays) Add(added Display) (remove func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running = append(d.running, added)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.running = slices.DeleteFunc(d.running, func(other Display) bool { return other == added })
	}
}

// Latest returns the display that a worker has shared last, or the zero value.
func (d *Displays) Latest(workerDir string) Display {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, shared := range slices.Backward(d.running) {
		if shared.WorkerDir != workerDir {
			continue
		}
		if _, err := os.Lstat(shared.Socket); err == nil {
			return shared
		}
	}
	return Display{}
}
