package vault

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// NewKey returns a random master key.
func NewKey() []byte {
	key := make([]byte, KeySize)
	_, _ = rand.Read(key) // It never fails.
	return key
}

// ParseKeys reads master keys in hexadecimal, between commas or white space. Its errors quote nothing of the text.
func ParseKeys(text string) ([][]byte, error) {
	wrong := fmt.Errorf("must hold %d hexadecimal digits, or several such keys between commas", 2*KeySize)
	var keys [][]byte
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '\uFEFF' || unicode.IsSpace(r) }) {
		key, err := hex.DecodeString(word)
		if err != nil || len(key) != KeySize {
			return nil, wrong
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, wrong
	}
	return keys, nil
}

// ID names the vault's key, and gives away nothing of it.
func (v *Vault) ID() string { return KeyOf(v.header) }

// KeyOf returns the ID of the key that sealed a value, or nothing if the value is too short to say.
func KeyOf(sealed []byte) string {
	if len(sealed) < headerSize {
		return ""
	}
	return hex.EncodeToString(sealed[1:headerSize])
}

// Ring holds several master keys, so that values stay readable while they move from one to another.
// It is safe for concurrent use.
type Ring struct {
	mu     sync.RWMutex
	vaults []*Vault
}

// NewRing returns a ring whose First is the given key.
func NewRing(first []byte, others ...[]byte) (*Ring, error) {
	r := new(Ring)
	return r, r.Add(append([][]byte{first}, others...)...)
}

// Add takes in those of the keys that are new. None ever leaves, since a value sealed with it may be on its way.
func (r *Ring) Add(keys ...[]byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		v, err := New(key)
		if err != nil {
			return err
		}
		if r.find(v.ID()) == nil {
			r.vaults = append(r.vaults, v)
		}
	}
	return nil
}

func (r *Ring) find(id string) *Vault {
	if i := slices.IndexFunc(r.vaults, func(v *Vault) bool { return v.ID() == id }); i >= 0 {
		return r.vaults[i]
	}
	return nil
}

// First is the key that was given first.
func (r *Ring) First() *Vault {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.vaults[0]
}

// For returns the key that sealed a value, or nil if the ring lacks it.
func (r *Ring) For(sealed []byte) *Vault {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.find(KeyOf(sealed))
}

// IDs lists the keys in the order in which they came.
func (r *Ring) IDs() (ids []string) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, v := range r.vaults {
		ids = append(ids, v.ID())
	}
	return ids
}

// Open is Vault.Open with whichever key sealed the value.
func (r *Ring) Open(orgID, name string, sealed []byte) ([]byte, error) {
	if v := r.For(sealed); v != nil {
		return v.Open(orgID, name, sealed)
	}
	return r.First().Open(orgID, name, sealed) // It explains the failure.
}
