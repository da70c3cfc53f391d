package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wheelhouse/cmd/wheelhouse/internal/words"
)

const keptLines = 1000

// memory is what the shell keeps between runs. It is a convenience, so a failure to keep it is passed over.
type memory struct {
	// dir is empty if there is no home.
	dir     string
	history []string
}

func openMemory(getenv func(string) string) *memory {
	base := getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return &memory{}
		}
		base = filepath.Join(home, ".local", "state")
	}
	m := &memory{dir: filepath.Join(base, "wheelhouse")}
	m.history = strings.FieldsFunc(m.read("history"), func(r rune) bool { return r == '\n' })
	if len(m.history) > 2*keptLines {
		m.history = m.history[len(m.history)-keptLines:]
		m.write("history", strings.Join(m.history, "\n"), os.O_TRUNC)
	}
	return m
}

func (m *memory) read(name string) string {
	if m.dir == "" {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(m.dir, name))
	return strings.TrimSpace(string(data))
}

func (m *memory) write(name, lines string, mode int) {
	if m.dir == "" || os.MkdirAll(m.dir, 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(filepath.Join(m.dir, name), os.O_WRONLY|os.O_CREATE|mode, 0o600); err == nil {
		defer file.Close()
		_, _ = file.WriteString(lines + "\n")
	}
}

// remember appends, so that two shells at once lose none of each other's lines.
func (m *memory) remember(line string) {
	if len(m.history) == 0 || m.history[len(m.history)-1] != line {
		m.history = append(slices.Clip(m.history), line)
		m.write("history", line, os.O_APPEND)
	}
}

func (m *memory) language() string { return m.read("language") }

func (m *memory) keepLanguage(l words.Language) { m.write("language", string(l), os.O_TRUNC) }
