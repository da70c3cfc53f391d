package bus

import (
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// What one org may use. docs/reference/limits.md states these.
const (
	tenantBytes         = 1 << 30
	tenantConnections   = 32
	tenantSubscriptions = 256 // on each connection
	tenantConsumers     = 64
	tenantAckPending    = 1 << 16 // on each consumer; nats.go asks for this many by default
)

const (
	// tenantWritePrefix comes before the subjects on which a tenant's stream listens. Permissions do not cover
	// reply and delivery subjects, through which a tenant could make the server write to the stream;
	// but the server refuses both under _R_, which it reserves.
	tenantWritePrefix = "_R_.inlet."
	// copierInbox is hidden from the tenant, who could otherwise answer in the server's place.
	copierInbox = "_FEEDER"
)

// tenantPermissions let a tenant read its stream and manage consumers, and publish nothing else.
func tenantPermissions() *server.Permissions {
	return &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			"$SYS.REQ.USER.INFO",
			"$JS.API.INFO",
			server.JSApiStreams, lookupSubject,
			"$JS.API.STREAM.LIST",
			"$JS.API.STREAM.INFO.*",
			"$JS.API.STREAM.MSG.GET.*",
			"$JS.API.CONSUMER.CREATE.>",
			"$JS.API.CONSUMER.DURABLE.CREATE.>",
			"$JS.API.CONSUMER.NAMES.*",
			"$JS.API.CONSUMER.LIST.*",
			"$JS.API.CONSUMER.INFO.>",
			"$JS.API.CONSUMER.DELETE.>",
			"$JS.API.CONSUMER.PAUSE.>",
			"$JS.API.CONSUMER.UNPIN.>",
			"$JS.API.CONSUMER.RESET.>",
			"$JS.API.CONSUMER.MSG.NEXT.>",
			"$JS.ACK.>",
			"$JS.FC.>",
		}},
		Subscribe: &server.SubjectPermission{Deny: []string{"$JS.>", "$SYS.>", "_R_.>", copierInbox + ".>"}},
	}
}

// tenantClaims carry the limits that the server takes in no other form.
func tenantClaims(accountName string) *jwt.AccountClaims {
	claims := jwt.NewAccountClaims(accountName)
	claims.Limits.Conn = tenantConnections + 1 // and the hub's own
	claims.Limits.Subs = tenantSubscriptions
	return claims
}

func tenantLimits() map[string]server.JetStreamAccountLimits {
	return map[string]server.JetStreamAccountLimits{"": {
		MaxStore:      -1,
		MaxStreams:    1,
		MaxConsumers:  tenantConsumers,
		MaxAckPending: tenantAckPending,
	}}
}

func tenantStream() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Description:      "This org's events. The stream sequence is the event's sequence.",
		SubjectTransform: &jetstream.SubjectTransformConfig{Source: tenantWritePrefix + ">", Destination: ">"},
		MaxBytes:         tenantBytes,
		MaxConsumers:     tenantConsumers,
		DenyDelete:       true,
		DenyPurge:        true,
	}
}
