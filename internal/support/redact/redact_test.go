package redact_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"wheelhouse/internal/support/redact"
)

func TestCommonFormsAreRemoved(t *testing.T) {
	r := redact.New("s3/cr<t \"é\"+k\n", "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0\n-----END KEY-----", "")
	for name, form := range map[string]string{
		"plain":       `s3/cr<t "é"+k`,
		"Go JSON":     `s3/cr\u003ct \"é\"+k`,
		"Python JSON": `s3/cr<t \"\u00e9\"+k`,
		"query":       `s3%2Fcr%3Ct+%22%C3%A9%22%2Bk`,
		"component":   `s3%2Fcr%3Ct%20%22%C3%A9%22%2Bk`,
		"base64":      base64.StdEncoding.EncodeToString([]byte(`s3/cr<t "é"+k`)),
		"one line":    "MIIEvQIBADANBgkqhkiG9w0",
	} {
		if got := r.String("a " + form + " z"); got != "a [redacted] z" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBase64AtEveryOffset(t *testing.T) {
	const secret = "ghp_0123456789abcdefghij"
	for _, user := range []string{"u:", "us:", "use:"} {
		got := redact.New(secret).String(base64.StdEncoding.EncodeToString([]byte(user + secret + "\n")))
		if rest := strings.Replace(got, redact.Mask, "", 1); len(rest) > 12 {
			t.Errorf("after %q, too much is left: %q", user, got)
		}
	}
}

func TestSplittingChangesNothing(t *testing.T) {
	piece := rapid.SampledFrom([]string{"x", "y", "z", "\x00", "\xff", "é", "\xe2\x82", "\xac"})
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching("[xyz]{2,4}"), 0, 3).Draw(t, "secrets")
		text := strings.Join(rapid.SliceOfN(piece, 0, 60).Draw(t, "text"), "")
		r := redact.New(secrets...)
		var out bytes.Buffer
		w := r.Writer(&out)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, min(5, len(rest))).Draw(t, "size")
			_, _ = io.WriteString(w, rest[:n])
			rest = rest[n:]
			if !utf8.Valid(out.Bytes()) {
				t.Fatalf("passed on invalid text %q", out.String())
			}
		}
		_ = w.Close()
		got := out.String()
		if want := r.String(text); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		for _, banned := range append(secrets, "\x00") {
			if strings.Contains(got, banned) {
				t.Fatalf("%q holds %q", got, banned)
			}
		}
	})
}

func TestOrdinaryOutputIsNotHeldBack(t *testing.T) {
	var out bytes.Buffer
	_, _ = io.WriteString(redact.New("hunter2hunter2").Writer(&out), "a\x00b\xffc\nhunt")
	if got := out.String(); got != "a\uFFFDb\uFFFDc\n" {
		t.Errorf("got %q", got)
	}
}

func TestBufferKeepsBothEnds(t *testing.T) {
	b := redact.NewBuffer(4, 4)
	_, _ = io.WriteString(b, "abcéfg")
	if got := b.String(); got != "abcéfg" {
		t.Errorf("before the flood: %q", got)
	}
	for range 100 {
		_, _ = io.WriteString(b, "é")
	}
	_, _ = io.WriteString(b, "end")
	if got := b.String(); got != "abc\n[204 bytes left out]\nend" {
		t.Errorf("after the flood: %q", got)
	}
}

func BenchmarkWriter(b *testing.B) {
	w := redact.New("ghp_0123456789abcdefghij", "wh_ABCDEFGHIJKLMNOPQRSTUVWXYZ").Writer(redact.NewBuffer(1<<16, 1<<16))
	chunk := bytes.Repeat([]byte("ok  \twheelhouse/internal/support/redact\t0.012s\n"), 800)
	b.SetBytes(int64(len(chunk)))
	for b.Loop() {
		_, _ = w.Write(chunk)
	}
}
