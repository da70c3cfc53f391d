// Package vault encrypts secrets and signs data with keys derived from the platform's one master key.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"slices"
	"sync"

	"wheelhouse/internal/support/fault"
)

// KeySize is the length of a master key in bytes.
const KeySize = 32

// A sealed value is the format's version, the key's id, and AES-256-GCM's nonce, ciphertext and tag.
const (
	version    = 1
	keyIDSize  = 8
	headerSize = 1 + keyIDSize
)

// Vault is safe for concurrent use.
type Vault struct {
	header []byte
	aead   cipher.AEAD
	macs   sync.Pool // of keyed hash.Hash, since keying costs as much as signing a short request
}

// New derives a vault's keys from a master key of KeySize random bytes.
func New(key []byte) (*Vault, error) {
	if len(key) != KeySize {
		return nil, fmt.Errorf("the master key has %d bytes; it must have exactly %d random ones", len(key), KeySize)
	}
	subkeys, err := hkdf.Key(sha256.New, key, nil, "wheelhouse vault 1", 2*KeySize+keyIDSize)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	sealKey := subkeys[:KeySize]
	macKey := subkeys[KeySize : 2*KeySize]
	keyID := subkeys[2*KeySize:]
	block, err := aes.NewCipher(sealKey)
	if err != nil {
		return nil, fmt.Errorf("set up AES: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, fmt.Errorf("set up GCM: %w", err)
	}
	return &Vault{
		header: append([]byte{version}, keyID...),
		aead:   aead,
		macs:   sync.Pool{New: func() any { return hmac.New(sha256.New, macKey) }},
	}, nil
}

// Seal encrypts a value so that it opens only for the same org and name.
func (v *Vault) Seal(orgID, name string, value []byte) []byte {
	return v.aead.Seal(slices.Clone(v.header), nil, value, v.binding(orgID, name))
}

// Open decrypts what Seal returned. Its errors are Corrupt faults, which tell a wrong key from damage.
func (v *Vault) Open(orgID, name string, sealed []byte) ([]byte, error) {
	if len(sealed) < headerSize || sealed[0] != version {
		return nil, fault.New(fault.Corrupt, "secret %q is damaged, or was stored by a newer Wheelhouse; set it again", name)
	}
	if !bytes.Equal(sealed[:headerSize], v.header) {
		return nil, fault.New(fault.Corrupt,
			"secret %q was encrypted with another master key (id %x, not %x); restore that key, or set the secret again",
			name, sealed[1:headerSize], v.header[1:])
	}
	value, err := v.aead.Open(nil, nil, sealed[headerSize:], v.binding(orgID, name))
	if err != nil {
		return nil, fault.New(fault.Corrupt, "secret %q is damaged, or was stored for another org or name; set it again", name)
	}
	return value, nil
}

func (v *Vault) binding(orgID, name string) []byte {
	return appendFramed(appendFramed(slices.Clone(v.header), orgID), name)
}

// MAC returns the HMAC-SHA256 of the parts. Another purpose, or the same bytes split differently, gives another result.
func (v *Vault) MAC(purpose string, parts ...[]byte) []byte {
	mac, _ := v.macs.Get().(hash.Hash)
	defer v.macs.Put(mac)
	mac.Reset()
	scratch := make([]byte, 0, 2*sha256.Size)
	mac.Write(appendFramed(scratch, purpose))
	for _, part := range parts {
		mac.Write(binary.AppendUvarint(scratch, uint64(len(part))))
		mac.Write(part)
	}
	return mac.Sum(scratch)
}

func appendFramed(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}
