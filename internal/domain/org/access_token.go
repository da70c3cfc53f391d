package org

import (
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

const maxTokens = 10_000

// CreateToken records a token's id, level and lifetime. The hub generates the value and stores its hash.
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

// RevokeToken ends a token and, if it is a host token, expires the activations that were claimed with it.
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
