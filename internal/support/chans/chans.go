// Package chans has what the standard library lacks for channels.
package chans

// Signal wakes the goroutine that waits on c, which has room for one. It never blocks: signals not yet seen count as one.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
