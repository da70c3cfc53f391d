package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/dispatch"
	"wheelhouse/services/hub/secrets"
)

func showSetting(s *org.State, spec settings.Spec) *v1.Setting {
	return spec.Show(s.Settings, s.Secrets[spec.Name] != nil)
}

// ListSettings is for a viewer. It lists every setting, and of a secret one only whether it is set.
func (h OrgService) ListSettings(ctx context.Context, req *v1.ListSettingsRequest) (*v1.ListSettingsResponse, error) {
	return dispatch.Read(ctx, h.Orgs, req.Org, func(s *org.State, _ org.Caller) (*v1.ListSettingsResponse, error) {
		reply := new(v1.ListSettingsResponse)
		for _, spec := range settings.All() {
			reply.Settings = append(reply.Settings, showSetting(s, spec))
		}
		return reply, nil
	})
}

// SetSetting is for an admin. Without a value it restores the default. It fails for an unknown name, and returns
// Invalid for a bad value.
func (h OrgService) SetSetting(ctx context.Context, req *v1.SetSettingRequest) (*v1.SetSettingResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.SetSettingResponse, error) {
		spec, err := settings.Lookup(req.Name)
		if err != nil {
			return nil, err
		}
		if req.Value != nil {
			if err := spec.Check(*req.Value); err != nil {
				return nil, fault.New(fault.Invalid, "%v", err)
			}
		}
		switch {
		case !spec.Secret():
			err = turn.SetSetting(req.Name, req.Value)
		case req.Value != nil:
			err = h.Secrets.Set(turn, req.Name, *req.Value)
		case turn.Secrets[req.Name] != nil:
			err = secrets.Delete(turn, req.Name)
		}
		return &v1.SetSettingResponse{Setting: showSetting(turn.State, spec)}, err
	})
}
