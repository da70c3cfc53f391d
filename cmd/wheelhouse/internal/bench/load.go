//go:build linux

package main

// The peer's module links to this file, so that both sides are driven by the same code.

import (
	"context"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	clients = 64
	// slots is how many jobs or activations may run at once.
	slots = 512
	// pacedRate is the arrivals a second at which latency is measured.
	pacedRate = 200
)

// With so small a heap, the load itself would otherwise spend much of its time collecting.
func init() { debug.SetGCPercent(400) }

// body has 512 bytes.
var body = strings.Repeat("message ", 64)

// sendConcurrently calls send n times in all, from clients that each wait for their last call's reply.
func sendConcurrently(ctx context.Context, n int, send func(ctx context.Context, i int) error) error {
	var sent atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range clients {
		group.Go(func() error {
			for i := int(sent.Add(1)); i <= n; i = int(sent.Add(1)) {
				if err := send(ctx, i-1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// pace calls send n times at pacedRate, however slow the replies are, with a body that holds the time of the call.
func pace(ctx context.Context, n int, send func(ctx context.Context, i int, stamped string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := 0; i < n && ctx.Err() == nil; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / pacedRate)))
		group.Go(func() error {
			stamp := strconv.FormatInt(time.Now().UnixNano(), 10) + " "
			return send(ctx, i, stamp+body[len(stamp):])
		})
	}
	return group.Wait()
}

// age is the time since pace stamped a body.
func age(stamped string) (time.Duration, bool) {
	stamp, _, _ := strings.Cut(stamped, " ")
	nanos, err := strconv.ParseInt(stamp, 10, 64)
	return time.Since(time.Unix(0, nanos)), err == nil
}

// quantile returns the value that a share of the others do not exceed.
func quantile[T ~int64 | ~float64](values []T, share float64) T {
	return slices.Sorted(slices.Values(values))[min(int(share*float64(len(values))), len(values)-1)]
}
