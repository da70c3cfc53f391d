package postgres

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// RunningURL is the URL of the Server that another process runs in a folder.
func RunningURL(dir string) (string, error) {
	const portLine = 3
	s := &Server{postmaster: new(postmaster)}
	saved, err := os.ReadFile(filepath.Join(dir, "passwords"))
	if err == nil {
		err = json.Unmarshal(saved, &s.passwords)
	}
	if err != nil {
		return "", fmt.Errorf("read the database's password, which only the data folder's owner may: %w", err)
	}
	text, _ := os.ReadFile((&cluster{path: filepath.Join(dir, "cluster")}).pidPath()) // Without it there is no port.
	if lines := strings.Split(string(text), "\n"); len(lines) > portLine {
		s.postmaster.port, _ = strconv.Atoi(lines[portLine])
	}
	if s.postmaster.port == 0 {
		return "", fmt.Errorf("the Postgres in %s is starting or stopping; try again shortly", dir)
	}
	return s.URL(), nil
}
