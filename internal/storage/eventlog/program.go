package eventlog

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"log/slog"
	"sync"
)

// runningProgram identifies the code that this process runs, by the hash of its file. The fold calls many packages, and
// nothing less than the whole program covers every change to it. The file is read once, on first use.
//
// If it cannot be read, the process takes a random identity, and so trusts only the snapshots that it has written itself.
var runningProgram = sync.OnceValue(func() string {
	hash, err := hashProgram()
	if err != nil {
		slog.Warn("cannot read this program's file, so every start will replay the logs; make the file readable", "error", err)
		return rand.Text()
	}
	return hash
})

func hashProgram() (string, error) {
	file, err := openProgram()
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
