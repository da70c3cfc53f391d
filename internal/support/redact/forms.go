package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Shorter fragments and encodings of a secret would match ordinary output by chance.
const (
	shortestEncoding = 6
	shortestLine     = 16
)

// formsOf lists the ways in which programs commonly print a secret.
func formsOf(secret string) []string {
	// A value that was piped in often ends in a line break, which programs drop.
	secret = strings.TrimSpace(secret)
	quoted, _ := json.Marshal(secret) // A string always marshals.
	escaped := string(quoted[1 : len(quoted)-1])
	plain := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(escaped)
	query := url.QueryEscape(secret)
	forms := []string{
		secret,
		escaped, plain, asciiOnly(plain), strings.ReplaceAll(plain, "/", `\/`),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(secret),
		strings.NewReplacer("+", "%20", "%2F", "/").Replace(query),
	}
	for _, encoded := range encodings(secret) {
		if len(encoded) >= shortestEncoding {
			forms = append(forms, encoded)
		}
	}
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= shortestLine {
			forms = append(forms, line)
		}
	}
	return forms
}

func encodings(secret string) []string {
	forms := []string{hex.EncodeToString([]byte(secret))}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		// Within longer data, such as "user:secret", it can start at any of three offsets. Keep the characters that
		// depend on the secret alone.
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), secret...))
			if from, to := (offset*8+5)/6, (offset+len(secret))*8/6; from < to {
				forms = append(forms, encoded[from:to])
			}
		}
		// The base64 program breaks its lines after 76 characters.
		forms = append(forms, wrap(encoding.EncodeToString([]byte(secret))[:len(secret)*8/6], 76))
	}
	return forms
}

func wrap(text string, width int) string {
	var out strings.Builder
	for ; len(text) > width; text = text[width:] {
		out.WriteString(text[:width] + "\n")
	}
	return out.String() + text
}

func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
