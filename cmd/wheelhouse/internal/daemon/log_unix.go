//go:build unix

package daemon

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"wheelhouse/cmd/wheelhouse/internal/platform"
)

// LastLines returns at most count whole lines from after an offset, and where they end. A file that has become shorter is a new one.
func LastLines(path string, from int64, count int) (lines []byte, end int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	if from > info.Size() {
		from = 0
	}
	from = max(from, info.Size()-maxLog)
	data, err := io.ReadAll(io.NewSectionReader(file, from, info.Size()-from))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	first := len(data)
	for ; count > 0 && first > 0; count-- {
		first = bytes.LastIndexByte(data[:first-1], '\n') + 1
	}
	return data[first:], from + int64(len(data)), err
}

// LogPath returns the file that a platform in the background prints to.
func LogPath(local platform.Local) string { return filepath.Join(local.Data, "platform.log") }

func openLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		if err := os.Rename(path, path+".1"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
