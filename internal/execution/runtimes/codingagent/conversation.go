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

// savedSession is what the hub stores of a conversation. Its JSON keys are those of stored memories.
type savedSession struct {
	Stamp, Session string
	// Baseline lets the first call of a long conversation reserve little more than it will use.
	Baseline agent.Baseline `json:"Gauge"`
}

// open returns the id of the session to resume, or "".
func (c conversation) open(ctx context.Context, estimator *agent.TokenEstimator) (string, error) {
	stored, err := c.memory.GetConversation(ctx)
	var saved savedSession
	if json.Unmarshal(stored, &saved) != nil || saved.Stamp != c.stamp || uuid.Validate(saved.Session) != nil {
		return "", err
	}
	estimator.Restore(saved.Baseline)
	return saved.Session, nil
}

func (c conversation) save(ctx context.Context, session string, estimator *agent.TokenEstimator) error {
	saved, err := json.Marshal(savedSession{Stamp: c.stamp, Session: session, Baseline: estimator.Baseline()})
	if err != nil {
		return err
	}
	return c.memory.PutConversation(ctx, saved)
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
