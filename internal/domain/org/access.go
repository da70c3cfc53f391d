package org

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
)

const maxTokens = 10_000

// CreateToken records a token. Its value is the hub's to make.
func (d *Decision) CreateToken(req *v1.CreateTokenRequest) (*v1.Token, error) {
	level := req.Level
	if req.Host && (level != v1.Access_level_unspecified || req.Worker != "") {
		return nil, fault.New(fault.Invalid, "a host token has no level and acts as no worker; leave those out")
	}
	if level == v1.Access_level_unspecified && !req.Host {
		level = v1.Access_admin
		if req.Worker != "" {
			level = v1.Access_worker
		}
	}
	if level == v1.Access_operator {
		return nil, fault.New(fault.Invalid, "an org's token cannot be the operator's; choose admin, member, viewer or worker")
	}
	if req.Worker != "" || level == v1.Access_worker {
		worker, err := find("worker", d.Workers, req.Worker)
		if err != nil {
			return nil, err
		}
		if level != v1.Access_worker && !isPerson(worker) {
			return nil, fault.New(fault.Invalid, "%s is an AI, so its token has only its grants; leave the level out", worker.Name)
		}
	}
	if len(d.Tokens) >= maxTokens {
		return nil, fault.New(fault.TooLarge, "the org has %d tokens, which is the limit; revoke some", maxTokens)
	}
	token := &v1.Token{Id: d.newID("tok"), Label: req.Label, Level: level, Worker: req.Worker, Host: req.Host, CreateTime: d.timestamp()}
	if req.Lifetime != nil {
		token.ExpireTime = timestamppb.New(d.Now.Add(req.Lifetime.AsDuration()))
	}
	d.emit(&v1.TokenCreated{Token: token})
	return token, nil
}

// RevokeToken ends a token, and what hosts are running with it.
func (d *Decision) RevokeToken(id string) error {
	if _, err := find("token", d.Tokens, id); err != nil {
		return err
	}
	d.emit(&v1.TokenRevoked{Id: id})
	for _, a := range d.running() {
		if HostToken(a.Host) == id {
			d.Expire(a.Id, "its worker host's token was revoked")
		}
	}
	return nil
}

// TokenList returns the org's tokens, oldest first.
func (s *State) TokenList() []*v1.Token {
	tokens := inOrder(s.Tokens)
	slices.SortStableFunc(tokens, func(a, b *v1.Token) int { return a.CreateTime.AsTime().Compare(b.CreateTime.AsTime()) })
	return tokens
}

// SetSecret records that a secret has a new value. The value is the hub's to store.
func (d *Decision) SetSecret(name string) error {
	if spec, err := settings.Lookup(name); err != nil || !spec.Secret() {
		if err := chart.CheckName("secret", name); err != nil {
			return err
		}
	}
	d.emit(&v1.SecretSet{Name: name})
	return nil
}

// DeleteSecret records that a secret is gone. Work that needs it waits.
func (d *Decision) DeleteSecret(name string) error {
	if _, err := find("secret", d.Secrets, name); err != nil {
		return err
	}
	d.emit(&v1.SecretDeleted{Name: name})
	return nil
}

// SecretList describes the secrets that are set or needed.
func (s *State) SecretList() []*v1.Secret {
	secrets := map[string]*v1.Secret{}
	for name, updated := range s.Secrets {
		secrets[name] = &v1.Secret{Name: name, UpdateTime: updated}
	}
	need := func(name, user string) {
		secrets[name] = cmp.Or(secrets[name], &v1.Secret{Name: name})
		if !slices.Contains(secrets[name].UsedBy, user) {
			secrets[name].UsedBy = append(secrets[name].UsedBy, user)
		}
	}
	for _, worker := range inOrder(s.Workers) {
		for _, name := range s.workerSecrets(worker) {
			need(name, "worker "+worker.Name)
		}
	}
	for _, pod := range inOrder(s.Pods) {
		for _, name := range podSecrets(pod) {
			need(name, "pod "+pod.Name)
		}
	}
	for _, stream := range inOrder(s.Streams) {
		for _, name := range LinkOf(stream).secrets() {
			need(name, "stream "+stream.Name)
		}
	}
	return inOrder(secrets)
}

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
