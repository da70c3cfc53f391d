package certs_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wheelhouse/internal/support/certs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARenewalTakesEffectOnceBothFilesHaveChanged(t *testing.T) {
	authority, dir := must(certs.NewAuthority()), t.TempDir()
	old, renewed := must(authority.Issue([]string{"old"}, false)), must(authority.Issue([]string{"new"}, false))
	certFile, keyFile := save(t, filepath.Join(dir, "crt"), old.Cert), save(t, filepath.Join(dir, "key"), old.Key)
	var log bytes.Buffer
	pair := must(certs.Load(certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil))))
	presents := func(want string) {
		t.Helper()
		if got := must(pair.Serving().GetCertificate(nil)).Leaf.DNSNames[0]; got != want {
			t.Errorf("presents %s, want %s", got, want)
		}
	}
	save(t, certFile, renewed.Cert)
	presents("old")
	presents("old")
	if _, err := certs.Load(certFile, keyFile, nil); err == nil || !strings.Contains(err.Error(), keyFile) {
		t.Errorf("starting with a key that does not match gave %v", err)
	}
	save(t, keyFile, renewed.Key)
	presents("new")
	if warnings := strings.Count(log.String(), "\n"); warnings != 1 {
		t.Errorf("want one warning, got:\n%s", &log)
	}
}

func TestOnlyAPeerPassesForAClient(t *testing.T) {
	authority, dir := must(certs.NewAuthority()), t.TempDir()
	saved := "\ufeff" + strings.ReplaceAll(string(authority.Cert), "\n", "\r\n")
	trust := must(certs.Trusting(save(t, filepath.Join(dir, "ca"), []byte(saved))))
	for _, peer := range []bool{false, true} {
		block, _ := pem.Decode(must(authority.Issue([]string{"node", "10.0.0.1"}, peer)).Cert)
		leaf := must(x509.ParseCertificate(block.Bytes))
		must(leaf.Verify(x509.VerifyOptions{Roots: trust.RootCAs, DNSName: "10.0.0.1"}))
		_, err := leaf.Verify(x509.VerifyOptions{Roots: trust.RootCAs, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
		if (err == nil) != peer {
			t.Errorf("as a client, with peer %t: %v", peer, err)
		}
	}
	if _, err := certs.Trusting(save(t, filepath.Join(dir, "key"), authority.Key)); err == nil || !strings.Contains(err.Error(), "no certificate") {
		t.Errorf("a key for an authority gave %v", err)
	}
}
