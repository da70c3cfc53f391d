package platform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/support/certs"
)

const (
	ownerLogin, hubLogin = "wheelhouse_owner", "wheelhouse_hub"

	setupSQL = `CREATE ROLE wheelhouse_app NOLOGIN NOBYPASSRLS;
CREATE ROLE ` + ownerLogin + ` LOGIN PASSWORD '%s' IN ROLE wheelhouse_app;
CREATE ROLE ` + hubLogin + ` LOGIN PASSWORD '%s' IN ROLE wheelhouse_app;
GRANT ` + ownerLogin + ` TO CURRENT_USER;
CREATE DATABASE wheelhouse OWNER ` + ownerLogin + `;
REVOKE ALL ON DATABASE wheelhouse FROM PUBLIC;
GRANT CONNECT ON DATABASE wheelhouse TO ` + hubLogin + `;`
)

// layout says by which names a deployment's servers are reached.
type layout struct {
	hub, nats []string
	postgres  string
}

// Credentials is the command that makes all that a deployment on several machines needs.
func Credentials(app *cli.App) *cobra.Command {
	var l layout
	cmd := cli.Verb("credentials FOLDER", "Make the credentials and certificates for several machines\n"+
		"Each part gets a folder with only what it needs, for --credentials or a Kubernetes secret.\n"+
		"Run again, it keeps every key, token and password, and renews the certificates for a year.",
		func(_ context.Context, args []string) error {
			if err := l.check(); err != nil {
				return err
			}
			root := folder(args[0])
			if err := l.issue(root); err != nil {
				return fmt.Errorf("cannot make the credentials in %s: %w", root, err)
			}
			app.Show(&structpb.Struct{Fields: map[string]*structpb.Value{"folder": structpb.NewStringValue(args[0])}}, func() {
				app.Out.Printf("The credentials are in %s. Give each part its own folder and no other.", args[0])
				app.Out.Printf("%v", term.Faint("Back up "+root.path(originals)+": stored secrets cannot be read without its "+string(secretsKey)+"."))
			})
			return nil
		})
	cmd.Example = "wheelhouse credentials deploy/credentials\nwheelhouse credentials prod --hub-names hub.example.com --postgres db.example.com:5432"
	cmd.Flags().StringSliceVar(&l.hub, "hub-names", []string{"hub", "hub-0.hubs", "hub-1.hubs", "localhost", "127.0.0.1"},
		"the `NAMES` or IP addresses in the hubs' certificate")
	cmd.Flags().StringSliceVar(&l.nats, "nats-names", []string{"nats-0.nats", "nats-1.nats", "nats-2.nats"}, "the `NAMES` of the NATS nodes")
	cmd.Flags().StringVar(&l.postgres, "postgres", "postgres:5432", "the database's `HOST:PORT`")
	return cmd
}

func (l layout) check() error {
	host, port, err := net.SplitHostPort(l.postgres)
	if err != nil || host == "" || port == "" {
		return cli.Usagef("--postgres is %q, which is not HOST:PORT; write, say, db.example.com:5432", l.postgres)
	}
	if len(l.hub) == 0 || len(l.nats) == 0 {
		return cli.Usagef("--hub-names and --nats-names each need a name")
	}
	for _, name := range slices.Concat(l.hub, l.nats, []string{host}) {
		if net.ParseIP(name) == nil && (name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789.-_*") != "") {
			return cli.Usagef("%q is not a host's name or IP address; write it without a scheme, a port or spaces", name)
		}
	}
	return nil
}

// originals is the folder that all the others are made from. No running part needs it.
const originals = "originals"

// issuer fills the folders of a deployment. After an error it does nothing more.
type issuer struct {
	root      folder
	authority certs.PEM
	err       error
}

func (l layout) issue(root folder) error {
	i := &issuer{root: root, err: root.create()}
	key := i.secret(secretsKey) // First, so that nothing is replaced if the originals have been lost.
	i.findAuthority()
	for _, part := range []string{"operator", "migrate", "nats"} {
		i.trust(part)
	}
	i.put("hub", string(secretsKey), key)
	i.put("hub", string(operatorToken), i.secret(operatorToken))
	i.put("operator", string(operatorToken), i.secret(operatorToken))
	var passwords strings.Builder
	for _, name := range serviceNames() {
		password := i.secret(credential(name + "." + string(natsPassword)))
		fmt.Fprintf(&passwords, "%s_PASSWORD: %q\n", strings.ToUpper(name), password)
		i.put(name, string(natsPassword), password)
		i.trust(name)
		if token := serviceToken(name); name != "hub" {
			i.put(name, string(token), i.secret(token))
			i.put("hub", string(token), i.secret(token))
		}
	}
	i.put("nats", "passwords.conf", passwords.String())

	owner, hub := i.secret("owner.postgres.password"), i.secret("hub.postgres.password")
	const address = "postgres://%s:%s@%s/wheelhouse?sslmode=verify-full"
	i.put("migrate", databaseURLFile, fmt.Sprintf(address, ownerLogin, owner, l.postgres))
	i.put("hub", databaseURLFile, fmt.Sprintf(address, hubLogin, hub, l.postgres))
	i.put("postgres", "setup.sql", fmt.Sprintf(setupSQL, owner, hub))
	i.put("postgres", "superuser.password", i.secret("superuser.postgres.password"))

	host, _, _ := net.SplitHostPort(l.postgres) // It has been checked.
	i.certify("postgres", []string{host})
	i.certify("hub", l.hub)
	i.certify("nats", l.nats)
	return i.err
}

func (i *issuer) put(part, name, content string) {
	f := folder(i.root.path(part))
	if i.err == nil {
		i.err = f.create()
	}
	if i.err == nil {
		i.err = f.write(name, strings.TrimSpace(content))
	}
}

// secret returns an original, which it makes if need be.
func (i *issuer) secret(c credential) string {
	f := folder(i.root.path(originals))
	noVariables := func(string) string { return "" }
	value, err := c.read(f, noVariables)
	switch inUse, notInUse := c.read(folder(i.root.path("hub")), noVariables); {
	case i.err != nil:
	case c == secretsKey && notInUse == nil && inUse != value:
		i.err = fmt.Errorf("%s is missing or differs from the hub's, and another key could not read the stored secrets; put the right one in both", f.path(string(c)))
	case !errors.Is(err, fs.ErrNotExist):
		i.err = err
	default:
		value = randomSecret()
		i.put(originals, string(c), value)
	}
	return value
}

func (i *issuer) findAuthority() {
	const authorityKey = "ca.key"
	f := folder(i.root.path(originals))
	if i.err != nil {
		return
	}
	switch i.authority.Cert, i.err = os.ReadFile(f.path(caFile)); {
	case i.err == nil:
		i.authority.Key, i.err = os.ReadFile(f.path(authorityKey))
	case errors.Is(i.err, fs.ErrNotExist):
		i.authority, i.err = certs.NewAuthority()
		i.put(originals, authorityKey, string(i.authority.Key))
		i.put(originals, caFile, string(i.authority.Cert))
	}
}

// trust leaves alone a file that has the authority, since others may have been added to it.
func (i *issuer) trust(part string) {
	if held, _ := os.ReadFile(folder(i.root.path(part)).path(caFile)); !bytes.Contains(held, bytes.TrimSpace(i.authority.Cert)) {
		i.put(part, caFile, string(i.authority.Cert))
	}
}

func (i *issuer) certify(part string, names []string) {
	var pair certs.PEM
	if i.err == nil {
		pair, i.err = i.authority.Issue(names, part == "nats")
	}
	i.put(part, keyFile, string(pair.Key))
	i.put(part, certFile, string(pair.Cert))
}
