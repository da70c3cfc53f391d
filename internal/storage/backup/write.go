package backup

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/lists"
)

// Source says what Write copies.
type Source struct {
	URL string
	// Org is the name of the one org to copy. Empty means the whole installation.
	Org string
	// With a Passphrase, the secrets are opened with Keys and sealed under it. Without, a backup holds them as they
	// are stored, and an org's backup holds none.
	Passphrase string
	Keys       *vault.Ring
	Release    string
	// Projections adds the tables that can be rebuilt, for a file that stands for a data folder in tests of later
	// releases' migrations. Restore passes them over.
	Projections bool
}

// Summary tells what a file holds, or what came of it.
type Summary struct {
	Header
	// KeyIDs are the secrets keys that a restore of the file needs.
	KeyIDs []string
	// Unset are the secrets that did not come along, as ORG/NAME.
	Unset []string
}

// Write copies the database as it is at one moment, and holds up none of its writers.
func Write(ctx context.Context, to io.Writer, from Source) (Summary, error) {
	d := &dump{Source: from, out: newWriter(to)}
	d.summary.Header = Header{Format: format, Release: from.Release, Time: time.Now().UTC().Truncate(time.Second), OneOrg: from.Org != ""}
	if from.Passphrase != "" {
		d.summary.Salt = []byte(rand.Text())
		d.wrapping, _ = vault.New(passphraseKey(from.Passphrase, d.summary.Salt)) // It has the right size.
	}
	err := transact(ctx, from.URL, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		return d.write(ctx, tx)
	})
	if err != nil {
		return Summary{}, err
	}
	return d.summary, d.out.close()
}

type dump struct {
	Source
	out      *writer
	wrapping *vault.Vault
	summary  Summary
}

func (d *dump) write(ctx context.Context, tx pgx.Tx) (err error) {
	h := &d.summary.Header
	if h.Schema, err = schemaOf(ctx, tx); err != nil {
		return err
	}
	all, err := orgsIn(ctx, tx)
	if err != nil {
		return err
	}
	h.Orgs = all
	if h.OneOrg {
		i := slices.IndexFunc(all, func(o Org) bool { return o.Name == d.Org || o.ID == d.Org })
		if i < 0 {
			return fault.Missing("org", d.Org, lists.Map(all, func(o Org) string { return o.Name }))
		}
		h.Orgs = all[i : i+1]
	}
	tables, err := tablesIn(ctx, tx)
	if err != nil {
		return err
	}
	d.out.writeLabelled(headerWord, h)
	for _, t := range tables {
		if h.carries(t) || d.Projections && slices.Contains(rebuilt, t.Name) {
			if err := d.copy(ctx, tx, t); err != nil {
				return fmt.Errorf("copy the table %s: %w", t.Name, err)
			}
		}
	}
	return nil
}

func orgsIn(ctx context.Context, tx pgx.Tx) ([]Org, error) {
	return collect(ctx, tx, pgx.RowToStructByPos[Org], "SELECT org_id, name, sequence, encode(hash, 'hex') FROM orgs ORDER BY name")
}

func (d *dump) copy(ctx context.Context, tx pgx.Tx, t table) error {
	d.out.writeLabelled(tableWord, t)
	sql, args := "SELECT to_jsonb(t.*)::text FROM "+quote(t.Name)+" t", []any(nil)
	if d.summary.OneOrg {
		sql, args = sql+" WHERE org_id = $1", []any{d.summary.Orgs[0].ID}
	}
	rows, _ := tx.Query(ctx, sql, args...) // The rows carry the error.
	defer rows.Close()
	for rows.Next() {
		row := rows.RawValues()[0]
		if t.Name == "secrets" {
			row = d.secret(row)
			if row == nil {
				continue
			}
		}
		if err := d.out.row(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// secret returns a secret's row as the file is to hold it, or nil.
func (d *dump) secret(row []byte) []byte {
	var s secret
	_ = json.Unmarshal(row, &s) // Postgres has just encoded it.
	if d.wrapping != nil {
		if resealed, err := s.resealed(d.Keys, d.wrapping); err == nil {
			return withSealed(row, resealed)
		}
	}
	if d.summary.OneOrg {
		d.summary.Unset = append(d.summary.Unset, d.summary.Orgs[0].Name+"/"+s.Name)
		return nil
	}
	if id := vault.KeyOf(s.Sealed); !slices.Contains(d.summary.KeyIDs, id) {
		d.summary.KeyIDs = append(d.summary.KeyIDs, id)
	}
	return row
}
