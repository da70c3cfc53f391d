package bus

import (
	"encoding/json"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const lookupSubject = copierInbox + ".lookup"

// answerLookups takes over an account's answers to "which stream holds this subject?". Clients ask it before
// they make a consumer, and the server would say "none", as it looks only at the subjects of tenantWritePrefix.
func answerLookups(account *server.Account, conn *Conn, orgName string) error {
	if err := account.AddMapping(server.JSApiStreams, lookupSubject); err != nil {
		return fmt.Errorf("redirect stream look-ups: %w", err)
	}
	subscription, err := conn.nats.Subscribe(lookupSubject, func(m *nats.Msg) {
		var request server.JSApiStreamNamesRequest
		_ = json.Unmarshal(m.Data, &request) // An empty or malformed request has no filter.
		response := server.JSApiStreamNamesResponse{Streams: []string{}}
		response.Type, response.Limit = server.JSApiStreamNamesResponseType, server.JSApiNamesLimit
		if request.Subject == "" || server.SubjectsCollide(request.Subject, subject(orgName, ">")) {
			response.Streams, response.Total = []string{StreamName}, 1
		}
		if data, err := json.Marshal(response); err == nil {
			_ = m.Respond(data) // The client times out.
		}
	})
	if err != nil {
		return fmt.Errorf("answer stream look-ups: %w", err)
	}
	return subscription.SetPendingLimits(1024, 1<<20)
}
