// Package bus carries events over NATS. Postgres holds the truth, so everything here can be lost and rebuilt.
//
// The [Relay] copies every org's log into one stream in the services' account, where [Conn.ConsumeEvents] and
// [Conn.WatchEvents] read it. No tenant enters that account: the embedded [Server] gives each org that connects
// an account of its own, with its own copy of its events.
//
// A copy keeps no cursor outside its stream. Each message names the stream position that it must follow,
// so once one is lost all later ones are refused, and the last message of an org says where to resume.
package bus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// StreamName is the JetStream stream of events, in the services' account and in each tenant's.
const StreamName = "EVENTS"

// The headers of an event.
const (
	// HeaderOrgID tells apart orgs that have had the same name.
	HeaderOrgID = "Wheelhouse-Org-Id"
	// HeaderSequence is the event's sequence in its org.
	HeaderSequence = "Wheelhouse-Sequence"
	// HeaderOmitted gives the size of an event that was too large for NATS, and is sent without its data.
	HeaderOmitted = "Wheelhouse-Omitted"
)

const (
	subjectRoot = "wheelhouse."
	// callTimeout bounds one call to NATS, to the Source or to Authenticate.
	callTimeout = 10 * time.Second
)

// Head is the end of an org's log.
type Head struct {
	OrgID, OrgName string
	Sequence       int64
}

// Record is a stored event.
type Record struct {
	Sequence int64
	// Topic is noun.verb, or message.published.STREAM, where STREAM may hold dots.
	Topic string
	Data  []byte
}

// Source reads the log. It must be safe for concurrent use, and see all that was committed before the call.
type Source interface {
	// Heads lists every org. Whatever NATS holds of an org that is not listed is erased.
	Heads(ctx context.Context) ([]Head, error)
	// Records returns, in order, the first limit events after a sequence; fewer only at the end of the log,
	// and none for an org that does not exist.
	Records(ctx context.Context, orgID string, after int64, limit int) ([]Record, error)
}

func readHeads(ctx context.Context, source Source) (map[string]Head, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	list, err := source.Heads(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the orgs: %w", err)
	}
	heads := make(map[string]Head, len(list))
	for _, head := range list {
		heads[head.OrgID] = head
	}
	return heads, nil
}

func subject(orgName, topic string) string { return subjectRoot + orgName + "." + topic }

// filters turns topics into subjects across all orgs, without overlaps, which would deliver an event twice.
func filters(topics []string) ([]string, error) {
	if len(topics) == 0 {
		return nil, errors.New("no topics: name at least one, such as task.submitted or task.*")
	}
	var subjects []string
	for _, topic := range topics {
		noun, verb, _ := strings.Cut(topic, ".")
		name := noun + "." + verb
		if verb == "*" {
			name = noun
		}
		if slices.Contains(strings.Split(name, "."), "") || strings.ContainsAny(name, "*> \t\r\n") {
			return nil, fmt.Errorf("topic %q is not noun.verb or noun.*", topic)
		}
		if verb == "*" || topic == "message.published" {
			name += ".>"
		}
		subjects = append(subjects, subject("*", name))
	}
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)
	all := slices.Clone(subjects)
	return slices.DeleteFunc(subjects, func(narrow string) bool {
		return slices.ContainsFunc(all, func(wide string) bool {
			prefix, open := strings.CutSuffix(wide, ">")
			return open && wide != narrow && strings.HasPrefix(narrow, prefix)
		})
	}), nil
}
