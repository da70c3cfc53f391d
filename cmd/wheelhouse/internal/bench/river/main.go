//go:build linux

// River is the benchmark's peer. It runs one measure on an empty schema, and prints the figures on one line.
//
//	river DATABASE_URL insert|work|latency N CONNECTIONS
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "river:", err)
		os.Exit(1)
	}
}

type job struct {
	Body string `json:"body"`
}

func (job) Kind() string { return "nothing" }

type queue struct {
	*river.Client[pgx.Tx]
	pool *pgxpool.Pool
	// ages has the age at its start of each stamped job.
	ages chan time.Duration
}

func run(ctx context.Context, args []string) error {
	if len(args) != 4 {
		return errors.New("give a database's URL, a measure, a count and a number of connections")
	}
	n, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	q, err := open(ctx, args[0]+"&pool_max_conns="+args[3], n)
	if err != nil {
		return err
	}
	defer q.pool.Close()
	if args[1] != "insert" {
		if err := q.Start(ctx); err != nil {
			return err
		}
		defer func() { _ = q.Stop(ctx) }() // The figures are out by then.
	}
	if args[1] == "latency" {
		return q.latency(ctx, n)
	}
	return q.rate(ctx, n, args[1] == "work")
}

func open(ctx context.Context, url string, n int) (*queue, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, err
	}
	driver := riverpgxv5.New(pool)
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return nil, err
	}
	q := &queue{pool: pool, ages: make(chan time.Duration, 2*n)}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, j *river.Job[job]) error {
		if waited, stamped := age(j.Args.Body); stamped {
			q.ages <- waited
		}
		return nil
	}))
	q.Client, err = river.NewClient(driver, &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: slots}}, Workers: workers,
		FetchCooldown: time.Millisecond, Logger: quiet,
	})
	return q, err
}

func (q *queue) insert(ctx context.Context, text string) error {
	_, err := q.Insert(ctx, job{text}, nil)
	return err
}

// rate prints jobs a second, until the last is stored or else until its completion is.
func (q *queue) rate(ctx context.Context, n int, worked bool) error {
	var took time.Duration
	for _, count := range []int{n / 10, n} { // The first round warms up.
		start := time.Now()
		if err := sendConcurrently(ctx, count, func(ctx context.Context, _ int) error { return q.insert(ctx, body) }); err != nil {
			return err
		}
		for open := worked; open; time.Sleep(5 * time.Millisecond) {
			if err := q.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running'))`).Scan(&open); err != nil {
				return err
			}
		}
		took = time.Since(start)
	}
	fmt.Println(float64(n) / took.Seconds())
	return nil
}

// latency prints the median and the 99th percentile, in milliseconds.
func (q *queue) latency(ctx context.Context, n int) error {
	var ages []time.Duration
	for _, count := range []int{n / 10, n} {
		if err := pace(ctx, count, func(ctx context.Context, _ int, stamped string) error { return q.insert(ctx, stamped) }); err != nil {
			return err
		}
		for ages = nil; len(ages) < count; {
			ages = append(ages, <-q.ages)
		}
	}
	fmt.Println(quantile(ages, .5).Seconds()*1000, quantile(ages, .99).Seconds()*1000)
	return nil
}
