package backup

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/lists"
)

// Target says where Restore puts a file.
type Target struct {
	URL string
	// Keys has the installation's own keys, and after them any others that the file's secrets may be sealed with.
	Keys       *vault.Ring
	Passphrase string
	// WithoutSecrets leaves out the secrets that cannot be opened, which otherwise fail the restore.
	WithoutSecrets bool
	// Paused leaves the orgs dormant. One org's backup always arrives so.
	Paused bool
}

// Restore puts a backup into a database that has no org, or an org's backup into one that lacks that org. It seals the
// secrets with the target's key, checks every log and makes the projections, all in one transaction.
func Restore(ctx context.Context, from io.Reader, to Target) (Summary, error) {
	file, err := newReader(from)
	if err != nil {
		return Summary{}, err
	}
	if file.Salt != nil && to.Passphrase != "" {
		_ = to.Keys.Add(passphraseKey(to.Passphrase, file.Salt)) // It has the right size.
	}
	migrated, err := store.Open(ctx, to.URL)
	if err != nil {
		return Summary{}, err
	}
	migrated.Close()
	r := &restore{Target: to, file: file}
	err = transact(ctx, to.URL, pgx.TxOptions{}, func(tx pgx.Tx) error {
		r.tx = tx
		for _, step := range []func(context.Context) error{r.prepareTarget, r.load, r.adopt, r.listUnset} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return Summary{Header: file.Header, Unset: r.unset}, err
}

type restore struct {
	Target
	file *reader
	tx   pgx.Tx
	// sealing is the key that the secrets are given.
	sealing *vault.Vault
	secrets []string
	unset   []string
}

func (r *restore) prepareTarget(ctx context.Context) error {
	if r.file.OneOrg {
		return r.prepareForOrg(ctx)
	}
	if _, err := r.tx.Exec(ctx, "LOCK orgs, hub_keys IN EXCLUSIVE MODE"); err != nil {
		return err
	}
	if orgs, err := orgsIn(ctx, r.tx); err != nil {
		return err
	} else if len(orgs) > 0 {
		return fmt.Errorf("the database is not empty, and a restore overwrites nothing (its orgs: %s); name a new folder with --data, "+
			"or an empty database with --database-url", fault.List(lists.Map(orgs, func(o Org) string { return o.Name })))
	}
	if err := needHubsStopped(ctx, r.tx); err != nil {
		return err
	}
	// With no org, all that is here is a signing key and what was signed with it.
	tables, err := tablesIn(ctx, r.tx)
	for _, t := range slices.Backward(tables) {
		if err == nil && isPrimary(t.Name) {
			_, err = r.tx.Exec(ctx, "DELETE FROM "+quote(t.Name))
		}
	}
	r.sealing = r.Keys.First()
	return err
}

func (r *restore) prepareForOrg(ctx context.Context) error {
	if len(r.file.Orgs) != 1 || !org.IsID(r.file.Orgs[0].ID) || r.file.Orgs[0].ID == store.Platform {
		return damaged("it does not name one org")
	}
	orgs, err := orgsIn(ctx, r.tx)
	if err != nil {
		return err
	}
	for _, o := range orgs {
		if arriving := r.file.Orgs[0]; o.ID == arriving.ID || o.Name == arriving.Name {
			return fmt.Errorf("there is already an org %s here, and a restore overwrites nothing; to replace it, first run `wheelhouse org delete %[1]s`", o.Name)
		}
	}
	signing, err := store.Within(r.tx, store.Platform).SealedSigningKey(ctx)
	r.sealing = r.Keys.For(signing)
	if signing == nil {
		r.sealing = r.Keys.First()
	} else if r.sealing == nil {
		return lacksKey(vault.KeyOf(signing))
	}
	return err
}

func (r *restore) load(ctx context.Context) error {
	current, err := schemaOf(ctx, r.tx)
	switch {
	case err != nil:
		return err
	case r.file.Schema > current:
		return r.file.tooNew()
	case r.file.Schema < current:
		return r.loadOlder(ctx)
	}
	return r.loadRows(ctx)
}

func (r *restore) loadRows(ctx context.Context) error {
	in := &inserter{tx: r.tx}
	if r.file.OneOrg {
		in.orgID = r.file.Orgs[0].ID
	}
	err := r.file.each(func(t *table, row []byte) (err error) {
		if !r.file.carries(*t) {
			return nil
		}
		if t.Name == "secrets" {
			if row, err = r.secret(row); row == nil {
				return err
			}
		}
		return in.add(ctx, t, row)
	})
	if err != nil {
		return err
	}
	return in.flush(ctx)
}

// secret returns a secret's row as the database is to hold it, or nil.
func (r *restore) secret(row []byte) ([]byte, error) {
	var s secret
	if err := json.Unmarshal(row, &s); err != nil {
		return nil, damaged(err)
	}
	sealed, err := s.resealed(r.Keys, r.sealing)
	const otherwise = "; or add --without-secrets, and set them again"
	switch {
	case err == nil:
		return withSealed(row, sealed), nil
	case r.WithoutSecrets:
		return nil, nil
	case r.file.Salt == nil:
		return nil, fmt.Errorf("the file's secrets need the secrets key with the id %s, which is not among those given; name its file with "+
			"--key-file (a rotation leaves earlier keys in secrets.key.old)"+otherwise, vault.KeyOf(s.Sealed))
	case r.Passphrase == "":
		return nil, errors.New("the file's secrets are under a passphrase; give it with --passphrase-file" + otherwise)
	}
	return nil, fmt.Errorf("the passphrase does not open the secret %.80q; give the right one"+otherwise, s.Name)
}

func (r *restore) adopt(ctx context.Context) error {
	// The tables have no statistics yet, and a plan that scans one would do so for every page of events.
	if _, err := r.tx.Exec(ctx, "SET LOCAL enable_seqscan = off"); err != nil {
		return err
	}
	for _, o := range r.file.Orgs {
		// A tenant's file cannot bring a token that rules more than its org.
		if _, err := r.tx.Exec(ctx, "DELETE FROM token_hashes WHERE org_id = $1 AND level > $2", o.ID, int32(v1.Access_admin)); err != nil {
			return err
		}
		head, state, err := eventlog.Adopt(ctx, store.Within(r.tx, o.ID), o.ID, r.Paused || r.file.OneOrg)
		if err != nil {
			return fmt.Errorf("org %.80q: %w", o.Name, err)
		}
		if head.Sequence != o.Events || hex.EncodeToString(head.Hash) != o.HeadHash || state.Org.Name != o.Name {
			return damaged(fmt.Sprintf("the log of %.80q is not the one that its header describes", o.Name))
		}
		for name := range state.Secrets {
			r.secrets = append(r.secrets, o.Name+"/"+name)
		}
	}
	return nil
}

// listUnset finds the secrets that the logs know of and that have no value.
func (r *restore) listUnset(ctx context.Context) (err error) {
	r.unset, err = collect(ctx, r.tx, pgx.RowTo[string], `
		SELECT unnest($1::text[]) EXCEPT SELECT o.name || '/' || s.name FROM secrets s JOIN orgs o USING (org_id) ORDER BY 1`, r.secrets)
	return err
}

// inserter writes rows in batches. COPY is refused under row-level security.
type inserter struct {
	tx pgx.Tx
	// orgID, if set, is the only org whose rows are taken.
	orgID string
	table *table
	rows  []byte
	count int64
}

const batchBytes = 1 << 20

func (in *inserter) add(ctx context.Context, t *table, row []byte) error {
	if t != in.table || len(in.rows) > batchBytes {
		if err := in.flush(ctx); err != nil {
			return err
		}
	}
	in.table = t
	in.rows = append(append(in.rows, ','), row...)
	in.count++
	return nil
}

func (in *inserter) flush(ctx context.Context) error {
	if in.count == 0 {
		return nil
	}
	sql := in.table.insertFrom(quote(in.table.Name), "json_populate_recordset(NULL::"+quote(in.table.Name)+", $1::text::json)")
	args := []any{"[" + string(in.rows[1:]) + "]"}
	if in.orgID != "" {
		sql, args = sql+" WHERE org_id = $2", append(args, in.orgID)
	}
	done, err := in.tx.Exec(ctx, sql, args...)
	if err != nil {
		return fmt.Errorf("fill the table %.80q: %w", in.table.Name, err)
	} else if done.RowsAffected() != in.count {
		return damaged("it has rows of another org")
	}
	in.rows, in.count = in.rows[:0], 0
	return nil
}

func (t table) insertFrom(into, source string) string {
	columns := strings.Join(lists.Map(t.Columns, func(c string) string { return quote(c) }), ", ")
	return fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %[2]s FROM %[3]s", into, columns, source)
}
