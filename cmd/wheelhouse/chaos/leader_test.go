//go:build chaos && linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// pauseLeader pauses the hub that runs the relay, just as it takes an org's head. The pause lasts until the other hub has
// written to that org, and has relayed what it wrote.
func pauseLeader(c *cluster, f fault) string {
	org := orgs[f.pick%len(orgs)]
	leader := 0
	if !c.await("takeover", func() (err error) {
		leader, err = c.pauseHolding(org)
		return err
	}) {
		return ""
	}
	paused := c.members["hub"][leader]
	began := time.Now()
	defer paused.signal(syscall.SIGCONT)

	var written *v1.PublishResponse
	ctx := client.WithKey(c.ctx, fmt.Sprint("takeover-", began.UnixNano()))
	c.await("takeover", func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if written, err = c.api(1-leader).Streams.Publish(ctx, &v1.PublishRequest{Org: org, Stream: "aside", Message: &v1.Draft{Body: "takeover"}}); err != nil {
			return fmt.Errorf("the paused %s keeps the other hub from writing: %w", paused.name, err)
		}
		return nil
	})
	wrote := time.Since(began)
	c.await("takeover", func() error {
		if err := c.relayed(org, written.GetSequence()); err != nil {
			return fmt.Errorf("nothing is relayed while %s is paused: %w", paused.name, err)
		}
		return nil
	})
	return fmt.Sprintf("%s; the other wrote after %.1f s and had relayed after %.1f s", paused.name, wrote.Seconds(), time.Since(began).Seconds())
}

// pauseHolding locks an org's head until the leading hub queues for it, and then pauses that hub and lets it have the lock.
func (c *cluster) pauseHolding(org string) (leader int, err error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience/4)
	defer cancel()
	conn, err := pgx.Connect(ctx, c.postgres.SuperuserURL())
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "BEGIN"); err != nil {
		return 0, err
	}
	if _, err := conn.Exec(ctx, "SELECT FROM orgs WHERE name = $1 FOR NO KEY UPDATE", org); err != nil {
		return 0, err
	}
	const queueingLeader = `SELECT right(leading_hub.application_name, 1)::integer - 1
		FROM pg_locks JOIN pg_stat_activity AS leading_hub USING (pid) JOIN pg_stat_activity AS queueing USING (application_name)
		WHERE locktype = 'advisory' AND granted AND objid = hashtext('relay')::oid AND pg_blocking_pids(queueing.pid) &&
			(ARRAY(SELECT pid FROM pg_stat_activity WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))) || pg_backend_pid())`
	for ctx.Err() == nil {
		err = conn.QueryRow(ctx, queueingLeader).Scan(&leader)
		if err == nil {
			c.members["hub"][leader].signal(syscall.SIGSTOP)
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return leader, err
		}
		c.sleep(20 * time.Millisecond)
		_, _ = conn.Exec(ctx, "SELECT pg_stat_clear_snapshot()") // The next query has its error.
	}
	return 0, errors.New("no hub both runs the relay and writes")
}
