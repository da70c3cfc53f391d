package github

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Verify reports whether signatureHeader, the value of X-Hub-Signature-256, signs body with secret. The body is the
// request's as it came, still form-encoded if it was sent so. Nothing verifies under an empty secret.
func Verify(secret, body []byte, signatureHeader string) bool {
	digest, ok := strings.CutPrefix(signatureHeader, "sha256=")
	if !ok || len(secret) == 0 {
		return false
	}
	given, err := hex.DecodeString(digest)
	if err != nil {
		return false
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write(body)
	return hmac.Equal(given, mac.Sum(nil))
}
