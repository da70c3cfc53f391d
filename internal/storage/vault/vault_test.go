package vault_test

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
)

func open(t testing.TB, fill byte) *vault.Vault {
	t.Helper()
	v, err := vault.New(bytes.Repeat([]byte{fill}, vault.KeySize))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestKeySize(t *testing.T) {
	for _, size := range []int{0, 16, 33, 64} {
		if _, err := vault.New(make([]byte, size)); err == nil {
			t.Errorf("a key of %d bytes was taken", size)
		}
	}
}

func TestSealedValueOpensAfterRestart(t *testing.T) {
	for _, value := range []string{"", "hunter2-hunter2", strings.Repeat("\x00\xff", 1<<15)} {
		sealed := open(t, 1).Seal("org", "name", []byte(value))
		if value != "" && bytes.Contains(sealed, []byte(value)) {
			t.Error("the value shows through")
		}
		if bytes.Equal(sealed, open(t, 1).Seal("org", "name", []byte(value))) {
			t.Error("a nonce was used twice")
		}
		if got, err := open(t, 1).Open("org", "name", sealed); err != nil || string(got) != value {
			t.Errorf("opened %.20q, %v; want %.20q", got, err, value)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	v := open(t, 1)
	sealed := v.Seal("org", "name", []byte("value"))
	refused := func(v *vault.Vault, org, name string, sealed []byte, want string) {
		t.Helper()
		if _, err := v.Open(org, name, sealed); fault.KindOf(err) != fault.Corrupt || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%s, %s, %x) = %v, want %q", org, name, sealed, err, want)
		}
	}
	refused(open(t, 2), "org", "name", sealed, "another master key")
	refused(v, "other", "name", sealed, "another org or name")
	refused(v, "org", "other", sealed, "another org or name")
	refused(v, "orgn", "ame", sealed, "another org or name")
	for i := range sealed {
		refused(v, "org", "name", sealed[:i], "damaged")
		flipped := bytes.Clone(sealed)
		flipped[i] ^= 1
		refused(v, "org", "name", flipped, "again")
	}
}

func TestMACTellsInputsApart(t *testing.T) {
	v, seen := open(t, 1), map[string]int{}
	a, b := []byte("a"), []byte("b")
	for i, mac := range [][]byte{
		v.MAC("p"), v.MAC("p", nil), v.MAC("p", a), v.MAC("q", a), v.MAC("pa"), v.MAC("p", a, b), v.MAC("p", b, a),
		v.MAC("p", []byte("ab")), v.MAC("p", []byte("a\x01b")), v.MAC("p", a, nil), v.MAC("p", nil, a), open(t, 2).MAC("p", a),
	} {
		if first, ok := seen[string(mac)]; ok || len(mac) != 32 {
			t.Errorf("input %d gave %x (same as input %d: %t)", i, mac, first, ok)
		}
		seen[string(mac)] = i
	}
}

func TestMACIsStableUnderConcurrency(t *testing.T) {
	purpose := strings.Repeat("long", 50)
	v, want := open(t, 1), open(t, 1).MAC(purpose, []byte("body"))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 100 {
				if got := v.MAC(purpose, []byte("body")); !bytes.Equal(got, want) {
					t.Errorf("got %x, want %x", got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkMAC(b *testing.B) {
	v, body := open(b, 1), make([]byte, 512)
	b.ReportAllocs()
	for b.Loop() {
		v.MAC("request", body)
	}
}
