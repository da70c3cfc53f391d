package hub

import (
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/console"
)

// csrfHeader carries a key that only the reply to signing in holds, and without which the cookie counts for nothing.
// Another site cannot send it, and another port of this host, which browsers do give the cookie to, cannot know it.
const csrfHeader = "Wheelhouse-Csrf"

// withConsole adds the console's pages and its sign-in to a mux, and lets a session stand for its token in the API.
func (h *Hub) withConsole(mux *http.ServeMux) http.Handler {
	console.Mount(mux)
	sameOrigin := http.NewCrossOriginProtection()
	mux.Handle("POST /session", sameOrigin.Handler(h.sessionHandler(h.signIn)))
	mux.Handle("DELETE /session", sameOrigin.Handler(h.sessionHandler(h.signOut)))

	refusals := connecthttp.NewErrorWriter()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(csrfHeader) != "" && strings.HasPrefix(r.URL.Path, "/wheelhouse.v1.") {
			token, err := h.redeemTicket(r.Context(), sessionTicket, h.sessionOf(r), (*store.Tx).Session)
			if err != nil {
				_ = refusals.Write(w, r, h.publicError(r.URL.Path, err)) // It fails only if the browser has gone.
				return
			}
			r = r.Clone(r.Context())
			r.Header.Set("Authorization", "Bearer "+token)
		}
		mux.ServeHTTP(w, r)
	})
}

// cookieName differs between hubs on one host, which share the browser's cookies.
func (h *Hub) cookieName() string {
	return "wheelhouse-" + hex.EncodeToString(h.vault.MAC("cookie")[:4])
}

func (h *Hub) csrfKey(ticket string) string { return h.signature("csrf", "", ticket) }

// sessionOf returns the request's ticket, or nothing unless it has both the cookie and its key.
func (h *Hub) sessionOf(r *http.Request) string {
	for _, cookie := range r.CookiesNamed(h.cookieName()) {
		if hmac.Equal([]byte(r.Header.Get(csrfHeader)), []byte(h.csrfKey(cookie.Value))) {
			return cookie.Value
		}
	}
	return ""
}

func (h *Hub) setCookie(w http.ResponseWriter, r *http.Request, ticket string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: h.cookieName(), Value: ticket, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		// The origin tells of TLS that ends at a proxy.
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
}

// signIn takes a token or a link's code, sets the cookie, and answers with the CSRF key.
func (h *Hub) signIn(w http.ResponseWriter, r *http.Request) (err error) {
	var proof struct {
		Token string `json:"token"`
		Code  string `json:"code"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&proof); err != nil || proof.Token+proof.Code == "" {
		return fault.New(fault.Invalid, `give a token or a link's code, as JSON of at most 4 KiB: {"token": "..."} or {"code": "..."}`)
	}
	if proof.Code != "" {
		if proof.Token, err = h.redeemTicket(r.Context(), linkTicket, proof.Code, (*store.Tx).TakeSession); err != nil {
			return err
		}
	}
	cred, err := h.authenticate(r.Context(), proof.Token)
	if err != nil {
		return err
	}
	ticket, err := h.issueTicket(r.Context(), sessionTicket, cred)
	if err != nil {
		return err
	}
	h.setCookie(w, r, ticket, int(sessionTicket.lifetime.Seconds()))
	_, _ = io.WriteString(w, h.csrfKey(ticket)) // It fails only if the browser has gone.
	return nil
}

func (h *Hub) signOut(w http.ResponseWriter, r *http.Request) error {
	_, err := h.redeemTicket(r.Context(), sessionTicket, h.sessionOf(r), (*store.Tx).TakeSession)
	if err != nil && !errors.Is(err, sessionTicket.refusal) {
		return err
	}
	h.setCookie(w, r, "", -1)
	return nil
}

var sessionStatus = map[connect.Code]int{
	connect.CodeInvalidArgument:  http.StatusBadRequest,
	connect.CodeUnauthenticated:  http.StatusUnauthorized,
	connect.CodePermissionDenied: http.StatusForbidden,
}

// sessionHandler answers a failure with a sentence for the sign-in page.
func (h *Hub) sessionHandler(serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if public, failed := errors.AsType[*connect.Error](h.publicError(r.URL.Path, serve(w, r))); failed {
			status, known := sessionStatus[public.Code()]
			if !known {
				status = http.StatusServiceUnavailable
			}
			http.Error(w, public.Message(), status)
		}
	})
}
