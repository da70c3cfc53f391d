package backup

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"golang.org/x/crypto/argon2"

	"wheelhouse/internal/storage/vault"
)

// secret is a row of the table secrets.
type secret struct {
	OrgID  string `json:"org_id"`
	Name   string `json:"name"`
	Sealed bytea  `json:"sealed"`
}

// bytea is bytes as Postgres writes them in JSON.
type bytea []byte

func (b *bytea) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte(`\x`)))
	return err
}

func (s secret) resealed(from *vault.Ring, to *vault.Vault) ([]byte, error) {
	value, err := from.Open(s.OrgID, s.Name, s.Sealed)
	if err != nil {
		return nil, err
	}
	return to.Seal(s.OrgID, s.Name, value), nil
}

// withSealed changes the value in a secret's row, and keeps any other columns.
func withSealed(row, sealed []byte) []byte {
	var columns map[string]json.RawMessage
	_ = json.Unmarshal(row, &columns) // It has been decoded before.
	columns["sealed"] = fmt.Appendf(nil, `"\\x%x"`, sealed)
	row, _ = json.Marshal(columns)
	return row
}

// passphraseKey is Argon2id with RFC 9106's second recommended parameters, which are part of the file's format.
func passphraseKey(passphrase string, salt []byte) []byte {
	return argon2.IDKey([]byte(passphrase), salt, 3, 64<<10, 4, vault.KeySize)
}
