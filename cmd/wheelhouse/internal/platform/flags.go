package platform

import (
	"context"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/support/ratelimit"
)

const environmentHelp = "Each flag can also come from the environment: --database-url from WHEELHOUSE_DATABASE_URL, and so on."

// serving completes a command that runs until it is told to stop. It gives the command the flags of the log, and fills
// each of its own flags that was not given from the environment.
func serving(app *cli.App, cmd *cobra.Command, run func(context.Context, *slog.Logger) error) *cobra.Command {
	level := slog.LevelInfo
	cmd.Flags().TextVar(&level, "log-level", level, "the least `LEVEL` to log: debug, info, warn or error")
	cmd.Flags().SortFlags = false
	cmd.Long += "\n\n" + environmentHelp + "\nThe log goes to standard error, as JSON under -o json."
	cmd.Args = cobra.ExactArgs(0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := fillFromEnvironment(cmd.LocalNonPersistentFlags(), app.IO.Getenv); err != nil {
			return err
		}
		options := &slog.HandlerOptions{Level: level}
		var handler slog.Handler = slog.NewTextHandler(app.IO.Err, options)
		if app.JSON() {
			handler = slog.NewJSONHandler(app.IO.Err, options)
		}
		ctx, logger := cmd.Context(), slog.New(handler)
		stopTracing, err := startTracing(cmd, app.IO.Getenv, logger)
		if err != nil {
			return cli.Usagef("%v", err)
		}
		defer stopTracing()
		err = run(ctx, logger)
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return nil // It was told to stop while starting.
		}
		return err
	}
	return cmd
}

func fillFromEnvironment(flags *pflag.FlagSet, getenv func(string) string) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := variable(flag.Name)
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

func hubFlags(flags *pflag.FlagSet, cfg *Config) {
	dataFlag(flags, &cfg.Data)
	flags.StringVar(&cfg.Listen, "listen", defaultListen, "the hub's `HOST:PORT`; port 0 takes any free one")
	flags.StringVar(&cfg.MetricsListen, "metrics-listen", "", "also serve /metrics at this `HOST:PORT`, without a token")
	flags.StringVar(&cfg.NATSListen, "nats-listen", "", "the embedded NATS server's `HOST:PORT` (default "+defaultNATSListen+", or a free port)")
	cfg.RateLimits = ratelimit.Defaults()
	cli.RateLimitFlags(flags, "limit-", "allow `N` %s to an org with no limit of its own", cfg.RateLimits)
	flags.StringVar(&cfg.DatabaseURL, "database-url", "", "use the Postgres at this `URL` instead of starting one")
	flags.DurationVar(&cfg.Lease, "lease", 0, "take work back from a worker service that has been silent for this `DURATION` (default 30s)")
	flags.StringVar(&cfg.NATSURL, "nats-url", "", "the services use the NATS server at this `URL`, and only tenants the embedded one")
	flags.StringVar(&cfg.TLSCert, "tls-cert", "", "serve both ports over TLS, with the certificate in this `FILE`, read again when it changes")
	flags.StringVar(&cfg.TLSKey, "tls-key", "", "the `FILE` with the certificate's key")
}
