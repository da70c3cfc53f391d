//go:build unix

package platformcmd

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/platform"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/internal/support/telemetry"
)

const environmentHelp = "Each flag can also come from the environment: --database-url from WHEELHOUSE_DATABASE_URL, and so on."

// servingVerb returns a command that runs until it is told to stop. It has the flags of addFlags and --log-level, and takes
// each that was not given from the environment.
func servingVerb(a *cli.App, h cli.Help, addFlags func(*pflag.FlagSet), run func(context.Context, *slog.Logger) error) *cobra.Command {
	level := slog.LevelInfo
	h.Long = environmentHelp + "\nThe log goes to standard error, as JSON under -o json."
	h.Args = cobra.ExactArgs(0)
	var cmd *cobra.Command
	cmd = cli.Verb(h, func(ctx context.Context, _ []string) error {
		if err := fillFromEnvironment(cmd.LocalNonPersistentFlags(), a.IO.Getenv); err != nil {
			return err
		}
		options := &slog.HandlerOptions{Level: level}
		var handler slog.Handler = slog.NewTextHandler(a.IO.Err, options)
		if a.JSON() {
			handler = slog.NewJSONHandler(a.IO.Err, options)
		}
		logger := slog.New(handler)
		stopTracing, err := startTracing(cmd, logger)
		if err != nil {
			return cli.Usagef("%v", err)
		}
		defer stopTracing()
		err = run(ctx, logger)
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return nil // It was told to stop while starting.
		}
		return err
	})
	cmd.Flags().SortFlags = false
	addFlags(cmd.Flags())
	cmd.Flags().TextVar(&level, "log-level", level, "the least `LEVEL` to log: debug, info, warn or error")
	return cmd
}

func fillFromEnvironment(flags *pflag.FlagSet, getenv func(string) string) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := platform.Variable(flag.Name)
		if value := getenv(name); value != "" && !flag.Changed {
			if bad := flag.Value.Set(value); bad != nil {
				err = cli.Usagef("%s is not valid: %v", name, bad)
			}
		}
	})
	return err
}

func dataFlag(flags *pflag.FlagSet, value *string) {
	flags.StringVar(value, "data", "", "the data `FOLDER` (default ~/.local/share/wheelhouse)")
}

func hubFlags(flags *pflag.FlagSet, cfg *platform.Config) {
	dataFlag(flags, &cfg.Data)
	flags.StringVar(&cfg.Listen, "listen", platform.DefaultListen, "the hub's `HOST:PORT`; port 0 takes any free one")
	flags.StringVar(&cfg.MetricsListen, "metrics-listen", "", "also serve /metrics at this `HOST:PORT`, without a token")
	flags.StringVar(&cfg.NATSListen, "nats-listen", "", "the embedded NATS server's `HOST:PORT` (default "+platform.DefaultNATSListen+", or a free port)")
	cfg.RateLimits = ratelimit.Defaults()
	cli.RateLimitFlags(flags, "limit-", "allow `N` %s to an org with no limit of its own", cfg.RateLimits)
	flags.StringVar(&cfg.DatabaseURL, "database-url", "", "use the Postgres at this `URL` instead of starting one")
	cli.DurationVar(flags, &cfg.Lease, "lease", 0, "take work back from a worker service that has been silent for this `DURATION` (default 30s)")
	flags.StringVar(&cfg.NATSURL, "nats-url", "", "the services use the NATS server at this `URL`, and only tenants the embedded one")
	flags.StringVar(&cfg.TLSCert, "tls-cert", "", "serve both ports over TLS, with the certificate in this `FILE`, read again when it changes")
	flags.StringVar(&cfg.TLSKey, "tls-key", "", "the `FILE` with the certificate's key")
}

func workerFlags(flags *pflag.FlagSet, cfg *platform.WorkerConfig, drain time.Duration) {
	flags.StringVar(&cfg.Dir, "worker-dir", "", "the `FOLDER` for mirrors and working copies, outside the data folder")
	flags.IntVar(&cfg.Slots, "slots", 0, "run at most `N` activations at once (default one a processor, and at least 4)")
	cli.DurationVar(flags, &cfg.Drain, "drain", drain, "when told to stop, let running activations go on for this `DURATION`")
	flags.StringSliceVar(&cfg.Hidden, "hide", nil, "more `FOLDERS` that no worker may read, with commas between")
	flags.IntSliceVar(&cfg.DenyPorts, "deny-ports", nil, "more TCP `PORTS` that no worker may connect to, with commas between")
}

func credentialsFlag(flags *pflag.FlagSet, s *platform.Security) {
	flags.StringVar(&s.Credentials, "credentials", "", "read credentials and certificates from the files of this `FOLDER`")
}

// startTracing names the process wheelhouse for `up`, and wheelhouse-hub and so on for `serve`.
func startTracing(cmd *cobra.Command, logger *slog.Logger) (stop func(), err error) {
	name := "wheelhouse"
	if cmd.Parent() != cmd.Root() {
		name += "-" + cmd.Name()
	}
	return telemetry.StartTracing(cmd.Context(), name, cli.Version(), logger)
}
