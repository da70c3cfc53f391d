package githubsync

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	"wheelhouse/internal/integrations/github/rest"
)

func TestACommentOnAHiddenIssueHoldsUpNoOther(t *testing.T) {
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"comments": `[{"id": 1, "issue_url": "/issues/8", "created_at": "2030-01-01T00:00:00Z"},
			{"id": 2, "issue_url": "/issues/9", "created_at": "2030-01-01T00:00:01Z"}]`,
		"9": `{"number": 9}`,
	} {
		mux.HandleFunc("/api/v3/repos/acme/app/issues/"+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	client, err := rest.New(rest.Config{URL: server.URL, Repo: "acme/app", Credential: "token", Allowed: []string{server.Listener.Addr().String()}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	cursor := new(statev1.GitHubCursor)
	found, err := (&streamSync{client: client}).pollComments(t.Context(), cursor)
	if err != nil || len(found) != 1 || found[0].id != "comment-2" || cursor.Comment != 2 {
		t.Errorf("got %v, %v and the cursor %v, want only the second comment", found, err, cursor)
	}
}
