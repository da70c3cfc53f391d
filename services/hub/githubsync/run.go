package githubsync

import (
	"context"
	"errors"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/fault"
)

const (
	// headsEvery is how often the heads of the orgs on GitHub are compared, in case an announcement was lost.
	headsEvery = 10 * time.Second
	// breath is the least time between two looks at the orgs that have changed.
	breath = 50 * time.Millisecond
)

// Notify says that an org has changed. It never blocks.
func (s *Sync) Notify(orgID string) {
	s.changed.Store(orgID, true)
	chans.Signal(s.wake)
}

// Run gives each stream that has something to keep in step a goroutine, until ctx ends. The caller holds the lock that
// keeps other hubs from doing the same.
func (s *Sync) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	keepers, sequences := map[[2]string]*keeper{}, map[string]int64{}
	for compared := (time.Time{}); ; {
		if time.Since(compared) >= headsEvery {
			heads, err := s.Store.GitHubHeads(ctx)
			if err != nil {
				return err
			}
			for _, head := range heads {
				if sequences[head.OrgID] != head.Sequence {
					s.Notify(head.OrgID)
				}
			}
			compared = time.Now()
		}
		for id := range s.changed.Range {
			orgID, _ := id.(string)
			s.changed.Delete(id)
			found, err := view(ctx, s, orgID, surveyOf)
			if err != nil && !isGone(err) {
				continue // Its head is still ahead, so it gets another look.
			}
			sequences[orgID] = found.sequence
			for key, k := range keepers {
				if key[0] == orgID && !found.streams[key[1]] {
					k.stop()
					delete(keepers, key)
				}
			}
			for stream := range found.streams {
				key := [2]string{orgID, stream}
				if keepers[key] == nil {
					keepers[key] = s.startKeeper(ctx, &running, orgID, stream)
				}
				chans.Signal(keepers[key].wake)
			}
		}
		if !pause(ctx, nil, breath) || !pause(ctx, s.wake, headsEvery) {
			return nil
		}
	}
}

// survey names an org's streams that have a credential or an issue.
type survey struct {
	sequence int64
	streams  map[string]bool
}

func surveyOf(s *org.State) survey {
	found := survey{s.Sequence, map[string]bool{}}
	if s.Dormant {
		return found
	}
	for name, stream := range s.Streams {
		if stream.GetGithub().GetCredential() != "" {
			found.streams[name] = true
		}
	}
	for _, issue := range s.Issues {
		found.streams[issue.Stream] = true
	}
	return found
}

// isGone reports that an org has been deleted, or cannot be served by this hub.
func isGone(err error) bool {
	return errors.Is(err, eventlog.ErrNoOrg) || errors.Is(err, org.ErrUnknownEvent) || fault.KindOf(err) == fault.Corrupt
}

// pause waits for a signal or a time, and reports whether ctx is still live.
func pause(ctx context.Context, wake <-chan struct{}, most time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-wake:
	case <-time.After(most):
	}
	return true
}

// watched is an issue, with the last event that bears on its open work.
type watched struct {
	*v1.Issue
	progress int64
}

// agenda is what one pass over a stream works from.
type agenda struct {
	Link
	issues []watched
	// failing is the duty that the log says keeps failing, if any.
	failing string
}

func agendaOf(s *org.State, stream string) agenda {
	a := agenda{Link: LinkOf(s, stream), failing: s.FailingRepositories[stream].GetDuty()}
	for _, issue := range s.IssuesOf(stream) {
		a.issues = append(a.issues, watched{issue, s.IssueProgress(issue)})
	}
	return a
}
