package bus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// intact reports whether the stream has changed only by the relay's writes, and by what its limits have pushed out.
func (r *Relay) intact(ctx context.Context) bool {
	if r.writer == nil {
		return false
	}
	info, err := r.writer.stream.Info(ctx)
	if err != nil {
		return false
	}
	now, limits := info.State, info.Config
	trims := limits.MaxAge > 0 || limits.MaxMsgs > 0 || limits.MaxBytes > 0 && now.Bytes > uint64(limits.MaxBytes)/2
	lostOldest := now.FirstSeq > max(r.seen.FirstSeq, 1) && !trims
	if now.LastSeq != r.writer.last || now.NumDeleted > r.seen.NumDeleted || lostOldest {
		return false
	}
	r.seen = now
	return true
}

// resume reads the cursors from the stream, and purges each org whose copy is not a run of its log. It reads two
// messages of each org, however many there are.
func (r *Relay) resume(ctx context.Context) (err error) {
	r.writer, err = openWriter(ctx, r.conn, "", jetstream.StreamConfig{Description: "Every org's latest events, copied from Postgres", MaxBytes: streamBytes})
	if err != nil {
		return err
	}
	info, err := r.writer.stream.Info(ctx, jetstream.WithSubjectFilter(subjectRoot+">"))
	if err != nil {
		return fmt.Errorf("list the stream's subjects: %w", err)
	}
	counts, total := map[string]uint64{}, uint64(0)
	for subject, count := range info.State.Subjects {
		orgName, _, _ := strings.Cut(strings.TrimPrefix(subject, subjectRoot), ".")
		counts[orgName] += count
		total += count
	}
	r.cursors, r.seen = make(map[string]*cursor, len(counts)), info.State
	r.seen.Subjects = nil
	if info.State.LastSeq != r.writer.last {
		return errors.New("the stream is still being written; is another relay running?")
	}
	// When the server drops a corrupt file it goes on counting its subjects, so there is no telling whose they were.
	if total != info.State.Msgs {
		r.logger.Warn("JetStream's copy of the log is damaged; rebuilding it")
		return r.purge(ctx, "")
	}
	for orgName, count := range counts {
		if err := r.resumeOrg(ctx, orgName, count); err != nil {
			return err
		}
	}
	return nil
}

func (r *Relay) resumeOrg(ctx context.Context, orgName string, count uint64) error {
	org, err := r.writer.find(ctx, orgName)
	if err != nil {
		return err
	}
	oldest, err := r.writer.stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(subject(orgName, ">")))
	if err != nil {
		return fmt.Errorf("read the first event of %s: %w", orgName, err)
	}
	first, _ := strconv.ParseInt(oldest.Header.Get(HeaderSequence), 10, 64) // A stray message gives zero.
	whole := first > 0 && uint64(org.Sequence-first+1) == count
	if whole {
		// An org whose log cannot be read just now must not hold up the others, so its copy is kept.
		agrees, err := r.writer.agrees(ctx, r.source, org)
		whole = agrees || err != nil
	}
	if whole {
		r.cursors[org.OrgID] = &org
		return nil
	}
	r.logger.Warn("JetStream's copy of an org does not match its log; rebuilding it", "org", orgName)
	return r.purge(ctx, orgName)
}

// purge removes an org's events or, with no name, all.
func (r *Relay) purge(ctx context.Context, orgName string) error {
	var only []jetstream.StreamPurgeOpt
	if orgName != "" {
		only = append(only, jetstream.WithPurgeSubject(subject(orgName, ">")))
	}
	if err := r.writer.stream.Purge(ctx, only...); err != nil {
		return fmt.Errorf("purge the events of %q: %w", orgName, err)
	}
	info, err := r.writer.stream.Info(ctx)
	if err == nil {
		r.seen = info.State
	}
	return err
}

// agrees reports whether the stream's last event of an org is in its log. It is not once the database has been restored
// to an earlier time, even if the log has since grown as long again.
func (w *writer) agrees(ctx context.Context, source Source, org cursor) (bool, error) {
	if org.Sequence == 0 {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	last, err := w.stream.GetLastMsgForSubject(ctx, subject(org.OrgName, ">"))
	if err != nil {
		return false, fmt.Errorf("read the last event of %s: %w", org.OrgName, err)
	}
	records, err := source.Records(ctx, org.OrgID, org.Sequence-1, 1)
	if err != nil {
		return false, fmt.Errorf("read the log: %w", err)
	}
	return len(records) == 1 && (last.Header.Get(HeaderOmitted) != "" || bytes.Equal(records[0].Data, last.Data)), nil
}
