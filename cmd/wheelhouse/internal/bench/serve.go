//go:build linux

package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/pprof"

	"wheelhouse/cmd/wheelhouse/internal/platform"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// serveVerb makes this program the four services, wired as `wheelhouse up` wires them. Its arguments are a folder, a
// database's URL and a file for a CPU profile. It prints the hub's URL, and then the age of each stamped message.
const serveVerb = "serve"

func serve(ctx context.Context) error {
	dir := os.Args[2]
	database := os.Args[3]
	profile := os.Args[4]
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return platform.Run(ctx, platform.Config{
		Data: filepath.Join(dir, "data"), Listen: "127.0.0.1:0", NATSListen: "127.0.0.1:0", DatabaseURL: database,
		Worker: platform.WorkerConfig{Dir: filepath.Join(dir, "worker"), Slots: slots, Perform: doNothing},
		Getenv: os.Getenv, Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Ready: func(r platform.Running) { fmt.Println(r.Server) },
	})
}

// doNothing is the no-op runtime. Its result counts as proven, so that the task is done and the pod learns from it.
func doNothing(_ context.Context, a *v1.Assignment) *v1.Result {
	for _, m := range a.Trigger.Messages {
		if waited, stamped := age(m.Body); stamped {
			fmt.Println(int64(waited))
		}
	}
	return &v1.Result{Outcome: v1.Result_passed, Proof: v1.Result_check}
}
