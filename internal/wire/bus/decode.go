package bus

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/telemetry"
)

const longestID = 64

// decodeEvent reads a message that the relay has published. The org and the sequence are those of its headers, which an
// event that was sent without its data has too.
func decodeEvent(header nats.Header, data []byte) (*v1.Event, error) {
	orgID, err := orgOf(header)
	if err != nil {
		return nil, err
	}
	sequence, err := strconv.ParseInt(header.Get(HeaderSequence), 10, 64)
	if err != nil || sequence < 1 {
		return nil, errors.New("it has no sequence")
	}
	event := new(v1.Event)
	if err := proto.Unmarshal(data, event); err != nil {
		return nil, fmt.Errorf("its data cannot be decoded: %w", err)
	}
	event.OrgId = orgID
	event.Sequence = sequence
	return event, nil
}

func orgOf(header nats.Header) (string, error) {
	id := header.Get(HeaderOrgID)
	if id == "" || len(id) > longestID || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it names no org")
	}
	return id, nil
}

// passOver logs and counts a message that is no event.
func (c *Conn) passOver(subject string, cause error) {
	telemetry.Parked.Event.Add(1)
	c.logger.Warn("passed over a message in NATS that is no event; does something else publish there?", "subject", subject, "error", cause)
}
