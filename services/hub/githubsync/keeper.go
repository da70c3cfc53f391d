package githubsync

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	gh "github.com/google/go-github/v93/github"
	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/github/rest"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
)

const longestRetry = 5 * time.Minute

// keeper keeps one stream in step. What it remembers only saves calls, apart from the cursor.
type keeper struct {
	*Sync
	orgID, stream string
	wake          chan struct{}
	stop          func()

	link   Link
	client *rest.Client
	// repo is nil until the credential has been tried, and skew is how far GitHub's clock is ahead.
	repo    *gh.Repository
	skew    time.Duration
	account string

	cursor, saved *statev1.GitHubCursor
	// duties are by name, which is also that of their problem.
	duties map[string]*duty
	// comments has each issue's status comment as last seen.
	comments map[int32]*gh.IssueComment
}

// duty is something that is done again when its mark changes or its time comes.
type duty struct {
	mark string
	next time.Time
	// failures counts those in a row under this mark, and streak those under any.
	failures, streak int
}

func (s *Sync) startKeeper(ctx context.Context, running *sync.WaitGroup, orgID, stream string) *keeper {
	ctx, cancel := context.WithCancel(ctx)
	k := &keeper{
		Sync: s, orgID: orgID, stream: stream, wake: make(chan struct{}, 1), stop: cancel,
		duties: map[string]*duty{}, comments: map[int32]*gh.IssueComment{},
	}
	running.Go(func() {
		for wait := time.Duration(0); pause(ctx, k.wake, wait); {
			switch err := k.pass(ctx); {
			case err == nil:
				wait = k.idleTime()
			case isGone(err):
				s.Notify(orgID)
				fallthrough
			default:
				wait = 5 * s.Pace
			}
		}
	})
	return k
}

func (k *keeper) idleTime() time.Duration {
	idle := k.Recheck
	for _, d := range k.duties {
		idle = min(idle, time.Until(d.next))
	}
	return idle
}

// pass does what is due. It returns only the hub's own failures: GitHub's become the stream's problems.
func (k *keeper) pass(ctx context.Context) error {
	a, err := view(ctx, k.Sync, k.orgID, func(s *org.State) agenda { return agendaOf(s, k.stream) })
	if err != nil {
		return err
	}
	if k.link = a.Link; a.GitHub.GetCredential() == "" {
		return k.release(ctx, a)
	}
	if k.cursor == nil {
		if err := k.Store.In(ctx, k.orgID, func(tx *store.Tx) (err error) {
			k.saved, err = tx.GitHubCursor(ctx, k.stream)
			return err
		}); err != nil {
			return err
		}
		k.cursor = proto.CloneOf(k.saved)
	}
	wanted := map[string]bool{}
	do := func(name, mark string, work func(context.Context) (time.Duration, error)) {
		wanted[name] = true
		k.perform(ctx, name, a.recipe()+a.GitHub.Poll.AsDuration().String()+mark, work)
	}
	do("signing in", "", k.signIn)
	if k.repo != nil {
		if a.GitHub.Poll != nil {
			do("polling", "", k.poll)
		} else {
			k.cursor.StartTime = nil
			do("recovering deliveries", "", k.recoverDeliveries)
		}
		for _, issue := range a.issues {
			do(fmt.Sprintf("issue #%d", issue.Number), fmt.Sprint(" ", issue.Revision, issue.Nudged, issue.progress),
				func(ctx context.Context) (time.Duration, error) { return k.follow(ctx, issue.Issue) })
		}
	}
	maps.DeleteFunc(k.duties, func(name string, _ *duty) bool { return !wanted[name] })
	maps.DeleteFunc(k.cursor.Problems, func(name, _ string) bool { return !wanted[name] })
	if err := k.saveCursor(ctx); err != nil {
		return err
	}
	return k.recordHealth(ctx, a.failing)
}

// recordHealth tells the log of a duty that keeps failing, and takes that back only when none fails. The problems are in
// the cursor, so a restart is not taken for a recovery.
func (k *keeper) recordHealth(ctx context.Context, failing string) error {
	problems := k.cursor.Problems
	if failing != "" && len(problems) == 0 {
		return k.decide(ctx, k.orgID, func(turn *eventlog.Turn) error {
			turn.RecoverRepository(k.stream)
			return nil
		})
	}
	for _, name := range slices.Sorted(maps.Keys(problems)) {
		if reason := problems[name]; problems[failing] == "" && k.duties[name].streak >= org.FailingAfter {
			return k.decide(ctx, k.orgID, func(turn *eventlog.Turn) error {
				turn.FailRepository(k.stream, name, reason)
				return nil
			})
		}
	}
	return nil
}

// perform does a duty if it is due. work returns how long the result holds.
func (k *keeper) perform(ctx context.Context, name, mark string, work func(context.Context) (time.Duration, error)) {
	d := k.duties[name]
	if d == nil {
		d = &duty{mark: mark}
	} else if d.mark != mark {
		d = &duty{mark: mark, streak: d.streak}
	}
	if k.duties[name] = d; time.Now().Before(d.next) {
		return
	}
	holds, err := k.safely(ctx, work)
	if err == nil {
		d.next, d.failures, d.streak = time.Now().Add(holds), 0, 0
		delete(k.cursor.Problems, name)
		return
	}
	d.next = time.Now().Add(min(k.Pace<<min(d.failures, 20), longestRetry))
	if limited, ok := errors.AsType[*rest.Limited](err); ok {
		d.next = limited.Until
	}
	d.streak++
	if d.failures++; d.failures == 1 && ctx.Err() == nil {
		k.Logger.Warn("a call to GitHub failed; trying again", "org", k.orgID, "stream", k.stream, "doing", name, "error", err)
	}
	if k.cursor.Problems == nil {
		k.cursor.Problems = map[string]string{}
	}
	k.cursor.Problems[name] = plain(err.Error())
}

// safely keeps an answer that nobody foresaw, from a server that one org chose, from ending the hub.
func (k *keeper) safely(ctx context.Context, work func(context.Context) (time.Duration, error)) (_ time.Duration, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			k.Logger.Error("the GitHub transport panicked", "cause", cause, "stack", string(debug.Stack()))
			err = errors.New("the hub failed; its log has the cause")
		}
	}()
	return work(ctx)
}

func (k *keeper) saveCursor(ctx context.Context) error {
	if proto.Equal(k.cursor, k.saved) {
		return nil
	}
	err := k.Store.In(ctx, k.orgID, func(tx *store.Tx) error { return tx.SaveGitHubCursor(ctx, k.stream, k.cursor) })
	if err == nil {
		k.saved = proto.CloneOf(k.cursor)
	}
	return err
}

// signIn learns who the credential is, and what the repository is called today.
func (k *keeper) signIn(ctx context.Context) (_ time.Duration, err error) {
	k.repo = nil
	if k.client, err = k.Client(ctx, k.link); err != nil {
		return 0, err
	}
	repo, now, err := k.client.Repository(ctx)
	if err != nil {
		return 0, err
	}
	k.skew = time.Until(now)
	if k.account, err = k.client.Account(ctx); err != nil {
		return 0, err
	}
	if k.cursor.Repository != repo.GetID() {
		k.cursor = &statev1.GitHubCursor{Repository: repo.GetID()}
		clear(k.comments)
	}
	err = k.decide(ctx, k.orgID, func(turn *eventlog.Turn) error {
		if LinkOf(turn.State, k.stream).recipe() == k.link.recipe() {
			turn.IdentifyRepository(k.stream, repo.GetID(), k.account)
		}
		return nil
	})
	if err == nil {
		k.repo = repo
	}
	return k.Recheck, err
}

// githubTime is the time by GitHub's clock.
func (k *keeper) githubTime() time.Time { return time.Now().Add(k.skew) }

// release lets go of the issues whose work has ended, on a stream that cannot write to GitHub.
func (k *keeper) release(ctx context.Context, a agenda) error {
	clear(k.duties)
	for _, issue := range a.issues {
		if issue.progress == 0 {
			if err := k.releaseIssue(ctx, issue.Number, issue.Revision); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *keeper) releaseIssue(ctx context.Context, number int32, revision int64) error {
	delete(k.comments, number)
	return k.decide(ctx, k.orgID, func(turn *eventlog.Turn) error {
		turn.ReleaseIssue(org.IssueKey(k.stream, number), revision)
		return nil
	})
}
