package mcpserver

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// sessionlessFrom is the first protocol version without sessions. Versions are dates, and so sort as text.
	sessionlessFrom = "2026-07-28"
)

// checkSession gives an older client a session id, and refuses one that was given to another token.
//
// An id is TOOLS.NONCE.MAC and is stored nowhere. TOOLS is the digest of the tools at the start, from which a GET
// stream can tell that it missed a change. MAC ties the id to the token. The id alone gives no access.
func checkSession(w http.ResponseWriter, r *http.Request, c *caller) bool {
	id := r.Header.Get(sessionHeader)
	switch {
	case r.Header.Get("Mcp-Protocol-Version") >= sessionlessFrom:
	case id == "":
		if r.Method == http.MethodPost {
			w.Header().Set(sessionHeader, signed(digest(c.tools())+"."+rand.Text(), c.token))
		}
	case id != signed(id[:max(0, strings.LastIndex(id, "."))], c.token):
		http.Error(w, "this token has no such session; initialize a new one", http.StatusNotFound)
		return false
	}
	return true
}

func signed(text, token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(text))
	return text + "." + hex.EncodeToString(mac.Sum(nil)[:12])
}

func digest(tools []string) string {
	sum := sha256.Sum256([]byte(strings.Join(tools, " ")))
	return hex.EncodeToString(sum[:8])
}

// knownTools returns the digest of the tools that the client last heard of, or "".
func knownTools(r *http.Request) string {
	if last := r.Header.Get("Last-Event-Id"); last != "" {
		return last
	}
	tools, _, _ := strings.Cut(r.Header.Get(sessionHeader), ".")
	return tools
}
