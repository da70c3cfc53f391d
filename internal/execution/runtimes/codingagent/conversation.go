package codingagent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"wheelhouse/internal/execution/agent"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
)

// conversation is a program's session. Its id is a memory in the hub, and its content a folder in the worker's home. Each
// task has its own, so attempts that run at once share nothing.
type conversation struct {
	memory agent.Memory
	site   *runtimes.Site
	folder string
	// stamp changes with the system text, which the programs repeat from a session's start and do not take anew.
	stamp string
}

func newConversation(s *runtimes.Session, program, system string) conversation {
	name := sha256.Sum256([]byte(agent.ConversationName(s.Assignment)))
	return conversation{
		memory: agent.Memory{Hub: s.Hub, Assignment: s.Assignment},
		site:   s.Site,
		folder: filepath.Join(s.Site.Home, ".wheelhouse", program, fmt.Sprintf("%x", name[:12])),
		stamp:  fmt.Sprintf("%x", sha256.Sum256([]byte(system))),
	}
}

// bookmark is what the hub keeps.
type bookmark struct {
	Stamp, Session string
	// Gauge lets the first call of a long conversation reserve little more than it will use.
	Gauge agent.Reading
}

// open returns the id of the session to resume, or "".
func (c conversation) open(ctx context.Context, gauge *agent.Gauge) (string, error) {
	stored, err := c.memory.GetConversation(ctx)
	var mark bookmark
	if json.Unmarshal(stored, &mark) != nil || mark.Stamp != c.stamp || uuid.Validate(mark.Session) != nil {
		return "", err
	}
	gauge.Restore(mark.Gauge)
	return mark.Session, nil
}

func (c conversation) keep(ctx context.Context, session string, gauge *agent.Gauge) error {
	mark, err := json.Marshal(bookmark{Stamp: c.stamp, Session: session, Gauge: gauge.Reading()})
	if err != nil {
		return err
	}
	return c.memory.PutConversation(ctx, mark)
}

// The worker can put links in its home, so only a confined command may write there. Conversations that have not been used
// for 30 days go.
const prepareScript = `mkdir -p "$1" && touch "$1" || exit
find "${1%/*}" -mindepth 1 -mtime +30 \( -type f -o -empty \) -delete || true`

// prepare makes the folder.
func (c conversation) prepare(ctx context.Context) error {
	var output strings.Builder
	command := c.site.Command("sh", "-c", prepareScript, "sh", c.folder)
	command.Stderr = &output
	exit, err := launcher.Run(ctx, command)
	if err == nil && exit != (launcher.Exit{}) {
		err = fmt.Errorf("make the folder for the worker's conversation: %.300s", output.String())
	}
	return err
}
