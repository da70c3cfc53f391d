package platform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/support/certs"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
)

const (
	// firstStart is how long a service waits for a hub that was started with it to fill the data folder.
	firstStart = time.Minute
	folderPoll = 50 * time.Millisecond
	// defaultDrain sees most activations to their end.
	defaultDrain = 10 * time.Minute
	// servicePatience lets a call whose hub has gone reach another under the same key, so that a granted claim is not lost.
	servicePatience = 2 * time.Second
)

// Serve is the command that runs one service.
func Serve(app *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run one service: hub, router, worker or ceo",
		Example: "wheelhouse serve hub\nwheelhouse serve worker",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cli.Usagef("name a service: hub, router, worker or ceo")
			}
			return cli.Usagef("%s", fault.Unknown("service", args[0], serviceNames()))
		},
	}
	cmd.AddCommand(serveHub(app))
	for _, service := range services {
		cmd.AddCommand(serveService(app, service))
	}
	return cmd
}

func serveHub(app *cli.App) *cobra.Command {
	cfg := Config{HubOnly: true, Getenv: app.IO.Getenv}
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Keep the log, and serve the API, webhooks and NATS",
		Long:  "Run the hub alone. Unlike `wheelhouse up`, it leaves the saved context as it is.",
	}
	hubFlags(cmd.Flags(), &cfg)
	credentialsFlag(cmd.Flags(), &cfg.Security)
	cmd.Flags().DurationVar(&cfg.DrainDelay, "drain-delay", 0, "when told to stop, fail /readyz and go on serving for this `DURATION`")
	return serving(app, cmd, func(ctx context.Context, logger *slog.Logger) error {
		cfg.Logger, cfg.Version, cfg.CAFile = logger, cmd.Root().Version, app.CAFile()
		cfg.Ready = func(r Running) {
			logger.Info("started", "service", "hub", "server", r.Server, "nats", r.NATS, "data", r.Data)
		}
		return Run(ctx, cfg)
	})
}

// remote is what a service in a process of its own is told of its hub.
type remote struct {
	Security
	data, server, token, natsURL string
	getenv                       func(string) string
}

func serveService(app *cli.App, s service) *cobra.Command {
	r := remote{getenv: app.IO.Getenv}
	var w wiring
	var address string
	cmd := &cobra.Command{
		Use:   s.name,
		Short: s.purpose,
		Long: fmt.Sprintf("Run the %s service alone. On the hub's machine it finds all that it needs in the data folder.\n"+
			"Elsewhere give --server and --nats-url, and either --credentials or %s and %s.\n"+
			"--server may list several hubs, with commas between.", s.name, serviceToken(s.name).variable(), natsToken.variable()),
	}
	dataFlag(cmd.Flags(), &r.data)
	cmd.Flags().StringVar(&address, "metrics-listen", "", "serve /metrics, /healthz and /readyz at this `HOST:PORT`, without a token")
	cmd.Flags().StringVar(&r.natsURL, "nats-url", "", "the `URL` of the hub's NATS server, or several with commas between")
	credentialsFlag(cmd.Flags(), &r.Security)
	if s.flags != nil {
		s.flags(cmd.Flags(), &w.worker, defaultDrain)
		cmd.Flags().BoolVar(&w.worker.Trusted, "trusted", false, "on a dedicated host that has no sandbox, run commands unconfined")
		cmd.Long += "\nA host that is dedicated to one org needs only --server, and that org's host token in " + serviceToken(s.name).variable() + "."
	}
	return serving(app, cmd, func(ctx context.Context, logger *slog.Logger) (err error) {
		w.logger = logger.With("service", s.name)
		r.server = cmp.Or(cmd.Flag("server").Value.String(), app.IO.Getenv(variable("server")))
		r.token, r.CAFile = cmd.Flag("token").Value.String(), app.CAFile()
		if err := r.connect(ctx, s.name, &w); err != nil {
			return err
		}
		if w.bus != nil {
			defer w.bus.Close()
		}
		run, err := s.prepare(ctx, w)
		if err != nil {
			return err
		}
		w.logger.Info("started", "server", w.address.Server)
		return monitored(ctx, s.name, address, w, run)
	})
}

// connect completes the wiring. Whatever the service was not told comes from the data folder.
func (r remote) connect(ctx context.Context, service string, w *wiring) (err error) {
	if err := r.check(); err != nil {
		return err
	}
	if w.data, err = findFolder(r.data, r.getenv); err != nil && r.server == "" {
		return err
	}
	if r.server == "" {
		if w.address, err = awaitAddress(ctx, w.data, w.logger); err != nil {
			return err
		}
	} else {
		w.address, _ = w.data.address() // Another machine has none.
		w.address.Server = r.server
	}
	trust, err := certs.Trusting(r.authority())
	if err != nil {
		return err
	}
	if w.way, err = findWay(w.address.Server, trust); err != nil {
		return err
	}
	if r.token == "" {
		token := serviceToken(service)
		if r.token, err = token.read(r.source(w.data), r.getenv); err != nil {
			return fmt.Errorf("%w; give --credentials this service's folder, or set %s to what %s holds in the hub's data folder", err, token.variable(), token)
		}
	}
	w.private = []string{r.Credentials}
	w.hub = client.New(client.Config{Server: w.way.hubs[0].String(), Token: r.token, HTTPClient: w.way.http, Patience: servicePatience})
	if service == "worker" && strings.HasPrefix(r.token, hub.OrgTokenPrefix) {
		return nil
	}
	if !w.address.ExternalNATS {
		r.natsURL = cmp.Or(r.natsURL, w.address.NATS)
	}
	if r.natsURL == "" {
		return cli.Usagef("the hub's NATS server is not known; give --nats-url")
	}
	login, err := natsLogin(service, r.source(w.data), trust, r.getenv)
	if err != nil {
		return err
	}
	if w.bus, err = bus.Dial(r.natsURL, login, w.logger); err != nil {
		return fmt.Errorf("%w (the credentials come from %s or %s, or from %s)", err, natsPassword, natsToken, natsToken.variable())
	}
	return nil
}

func awaitAddress(ctx context.Context, data folder, logger *slog.Logger) (Address, error) {
	deadline := time.After(firstStart)
	for first := true; ; first = false {
		address, err := data.address()
		if !errors.Is(err, fs.ErrNotExist) {
			return address, err
		}
		if first {
			logger.Info("waiting for a hub to start in the data folder; to use one elsewhere, give --server", "data", data)
		}
		select {
		case <-time.After(folderPoll):
		case <-ctx.Done():
			return address, ctx.Err()
		case <-deadline:
			return address, fmt.Errorf("no hub has started in %s; run `wheelhouse serve hub`, or give --data or --server", data)
		}
	}
}
