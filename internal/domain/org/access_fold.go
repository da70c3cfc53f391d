package org

import (
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (f fold) access(payload proto.Message) bool {
	switch p := payload.(type) {
	case *v1.TokenCreated:
		f.Tokens[p.Token.Id] = p.Token
	case *v1.TokenRevoked:
		delete(f.Tokens, p.Id)
	case *v1.SecretSet:
		f.Secrets[p.Name] = f.event.Time
		f.retryNow()
	case *v1.SecretDeleted:
		delete(f.Secrets, p.Name)
	case *v1.AllowanceSet:
		f.Allowance = p.Allowance
		f.retryNow()
	case *v1.ConsentGiven:
		f.Consents[p.Provider] = &v1.Consent{Provider: p.Provider, GiveTime: f.event.Time, GivenBy: p.By}
	case *v1.ConsentRevoked:
		delete(f.Consents, p.Provider)
	default:
		return false
	}
	return true
}
