package org

import (
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (f fold) tokenCreated(p *v1.TokenCreated) {
	f.Tokens[p.Token.Id] = p.Token
}

func (f fold) tokenRevoked(p *v1.TokenRevoked) {
	delete(f.Tokens, p.Id)
}

func (f fold) secretSet(p *v1.SecretSet) {
	f.Secrets[p.Name] = f.event.Time
	f.retryNow()
}

func (f fold) secretDeleted(p *v1.SecretDeleted) {
	delete(f.Secrets, p.Name)
}

func (f fold) allowanceSet(p *v1.AllowanceSet) {
	f.Allowance = p.Allowance
	f.retryNow()
}

func (f fold) consentGiven(p *v1.ConsentGiven) {
	f.Consents[p.Provider] = &v1.Consent{Provider: p.Provider, GiveTime: f.event.Time, GivenBy: p.By}
}

func (f fold) consentRevoked(p *v1.ConsentRevoked) {
	delete(f.Consents, p.Provider)
}
