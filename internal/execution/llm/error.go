package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/support/retryafter"
)

// Kind says what can be done about an Error.
type Kind int

// The kinds of Error.
const (
	// Unavailable is a rate limit, an outage, a refused key, spent credit or a missing model. No request would do better.
	Unavailable Kind = iota
	// Overflow means that the request does not fit the model's context.
	Overflow
	// Rejected means that the provider found some other fault with the request.
	Rejected
)

// Error is a failure of the provider, or of the connection to it.
type Error struct {
	Kind Kind
	// Detail is one line for people. It quotes the provider, so redact it.
	Detail string
	// Reset is when to come back, if the provider said.
	Reset time.Time

	// body is the provider's whole answer.
	body string
	// transient means that the same request may succeed soon.
	transient bool
}

func (e *Error) Error() string { return e.Detail }

// Providers agree on no codes for these, so their words are matched too.
var (
	overflows = regexp.MustCompile(`(?i)context[ _](length|size|window|limit)|(prompt|input) (is )?too long|maximum model length|` +
		`exceeds the maximum number of tokens`)
	noMoney    = regexp.MustCompile(`(?i)insufficient_quota|credit.balance|(spend|usage).limit|usage_not_included|billing_(error|hard_limit)`)
	lacksTools = regexp.MustCompile(`(?i)does not support tools|support tool use|requires --jinja|--enable-auto-tool-choice`)
)

// OutOfMoney reports whether a provider's error says that the account has no credit or quota left. The status alone cannot
// tell: for that, Anthropic answers 400 as for a bad request, and OpenAI 429 as for a rate limit.
func OutOfMoney(status int, body []byte) bool {
	return status == http.StatusPaymentRequired || noMoney.Match(body)
}

// statusOfType stands in for the status of an error that comes inside a stream.
var statusOfType = map[string]int{
	"invalid_request_error": 400, "authentication_error": 401, "billing_error": 402, "permission_error": 403,
	"not_found_error": 404, "request_too_large": 413, "rate_limit_error": 429, "rate_limit_exceeded": 429,
}

// classify reads an error in any provider's format. The status is zero if the response began as a success.
func classify(status int, header http.Header, body []byte) *Error {
	message, kind, code := parseError(body)
	if status == 0 {
		number, _ := strconv.Atoi(code)
		status = cmp.Or(number, statusOfType[code], statusOfType[kind], http.StatusInternalServerError)
	}
	e := &Error{body: string(body), Reset: retryafter.Parse(header, time.Now())}
	var what string
	switch {
	case OutOfMoney(status, body):
		what, e.transient = "is out of credit or over the provider's spend limit", status == http.StatusPaymentRequired && !e.Reset.IsZero()
	case status == http.StatusTooManyRequests:
		what, e.transient = "is rate-limited", true
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		what = "was refused; check its key"
	case status == http.StatusRequestEntityTooLarge || overflows.MatchString(e.body):
		what, e.Kind = "cannot take so long a request", Overflow
	case status == http.StatusNotFound:
		what = "was not found; check its id and url"
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		what, e.transient = "is failing or overloaded", true
	case status < 400:
		what, message = "is at another address; correct its url", header.Get("Location")
	default:
		what, e.Kind = "rejected the request", Rejected
	}
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		e.transient = advice
	}
	message, _ = redact.Cut(strings.Join(strings.Fields(strings.ToValidUTF8(message, "?")), " "), 600)
	e.Detail = fmt.Sprintf("%s (%d: %s)", what, status, cmp.Or(message, http.StatusText(status)))
	return e
}

type errorBody struct {
	// Error is a string from Ollama, and an object from the others.
	Error any `json:"error"`
}

func namesError(body []byte) bool {
	var parsed errorBody
	return json.Unmarshal(body, &parsed) == nil && parsed.Error != nil
}

func parseError(body []byte) (message, kind, code string) {
	var parsed errorBody
	_ = json.Unmarshal(body, &parsed) // A gateway's page is quoted as it is.
	switch e := parsed.Error.(type) {
	case string:
		return e, "", ""
	case object:
		message, _ = e["message"].(string)
		kind, _ = e["type"].(string)
		return message, kind, fmt.Sprint(e["code"])
	}
	return string(body), "", ""
}
