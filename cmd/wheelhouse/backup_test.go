//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"wheelhouse/internal/storage/store/storetest"
)

func TestAnInstallationIsBackedUpRekeyedAndRestored(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	h := m.up()
	m.wheelhouse("org", "create", "acme")
	m.must("a value", binary, "secret", "set", "vendor")
	log := m.wheelhouse("log", "verify", "-o", "json")
	contains(t, m.wheelhouse("backup", "all.backup"), "acme", "secrets.key")
	contains(t, m.refused(1, "backup", "all.backup"), "exists")
	contains(t, m.refused(2, "backup", "one.backup", "--org", "acme"), "org backup NAME FILE")
	m.write("passphrase", "caf\xe9 au lait, sans sucre")
	contains(t, m.refused(1, "backup", "sealed.backup", "--passphrase-file", "passphrase"), "not UTF-8", "iconv -f WINDOWS-1252")

	oldKey := m.read(m.data("secrets.key"))
	contains(t, m.wheelhouse("key", "rotate"), "resealed: 1")
	equal(t, "the retired key", m.read(m.data("secrets.key.old")), oldKey)
	equal(t, "the old key is still in use", strings.Contains(m.read(m.data("secrets.key")), oldKey), false)
	m.must("another", binary, "secret", "set", "later")
	h.stop()
	export := m.wheelhouse("org", "backup", "acme", "-")

	whole, err := os.ReadFile(m.path("all.backup"))
	must(t, err)
	m.write("cut.backup", string(whole[:len(whole)-9]))
	external := []string{"--data", "second", "--database-url", storetest.URL(t)}
	contains(t, m.refused(1, append([]string{"restore", "cut.backup"}, external...)...), "cut short")
	contains(t, m.refused(1, append([]string{"restore", "all.backup"}, external...)...), "--key-file")
	if _, err := os.Stat(m.path("second")); err == nil {
		t.Error("a failed restore left its folder")
	}
	m.wheelhouse(append([]string{"restore", "all.backup", "--key-file", m.data("secrets.key.old")}, external...)...)

	m.write("third/secrets.key", oldKey)
	contains(t, m.refused(1, "up", "--listen", "127.0.0.1:0", "--data", "third", external[2], external[3]), "wheelhouse key reset")
	m.start(append([]string{"up", "--listen", "127.0.0.1:0"}, external...)...).ready()
	equal(t, "the restored log", m.wheelhouse("log", "verify", "-o", "json"), log)
	m.wheelhouse("org", "delete", "acme")
	contains(t, m.must(export, binary, append([]string{"org", "restore", "-", "-o", "json"}, external...)...), "acme/later")
	contains(t, m.wheelhouse("secret", "list"), "later")
}
