package hub

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

var chartRoles = chartList[*v1.Role]{
	noun:   "role",
	in:     func(c *v1.Chart) *[]*v1.Role { return &c.Roles },
	remove: chart.DeleteRole,
}

func (s chartService) CreateRole(ctx context.Context, req *v1.CreateRoleRequest) (*v1.CreateRoleResponse, error) {
	role, warnings, err := chartRoles.create(ctx, s.Hub, req, req.Role)
	return &v1.CreateRoleResponse{Role: role, Warnings: warnings}, err
}

func (s chartService) GetRole(ctx context.Context, req *v1.GetRoleRequest) (*v1.GetRoleResponse, error) {
	role, err := chartRoles.get(ctx, s.Hub, req.Org, req.Name)
	return &v1.GetRoleResponse{Role: role}, err
}

func (s chartService) ListRoles(ctx context.Context, req *v1.ListRolesRequest) (*v1.ListRolesResponse, error) {
	c, err := s.readChart(ctx, req.Org)
	return &v1.ListRolesResponse{Roles: c.GetRoles()}, err
}

func (s chartService) UpdateRole(ctx context.Context, req *v1.UpdateRoleRequest) (*v1.UpdateRoleResponse, error) {
	role, warnings, err := chartRoles.update(ctx, s.Hub, req, req.Role)
	return &v1.UpdateRoleResponse{Role: role, Warnings: warnings}, err
}

func (s chartService) DeleteRole(ctx context.Context, req *v1.DeleteRoleRequest) (*v1.DeleteRoleResponse, error) {
	changes, err := chartRoles.delete(ctx, s.Hub, req)
	return &v1.DeleteRoleResponse{Changes: changes}, err
}
