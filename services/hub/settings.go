package hub

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/fault"
)

func showSetting(s *org.State, spec settings.Spec) *v1.Setting {
	return spec.Show(s.Settings, s.Secrets[spec.Name] != nil)
}

func (h orgService) ListSettings(ctx context.Context, req *v1.ListSettingsRequest) (*v1.ListSettingsResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListSettingsResponse, error) {
		reply := new(v1.ListSettingsResponse)
		for _, spec := range settings.All() {
			reply.Settings = append(reply.Settings, showSetting(s, spec))
		}
		return reply, nil
	})
}

func (h orgService) SetSetting(ctx context.Context, req *v1.SetSettingRequest) (*v1.SetSettingResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetSettingResponse, error) {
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
			err = h.setSecret(turn, req.Name, *req.Value)
		case turn.Secrets[req.Name] != nil:
			err = deleteSecret(turn, req.Name)
		}
		return &v1.SetSettingResponse{Setting: showSetting(turn.State, spec)}, err
	})
}
