package handlers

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

func (h ChartService) CreateRole(ctx context.Context, req *v1.CreateRoleRequest) (*v1.CreateRoleResponse, error) {
	role, warnings, err := chartRoles.create(ctx, h.Orgs, req, req.Role)
	return &v1.CreateRoleResponse{Role: role, Warnings: warnings}, err
}

func (h ChartService) GetRole(ctx context.Context, req *v1.GetRoleRequest) (*v1.GetRoleResponse, error) {
	role, err := chartRoles.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetRoleResponse{Role: role}, err
}

func (h ChartService) ListRoles(ctx context.Context, req *v1.ListRolesRequest) (*v1.ListRolesResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListRolesResponse{Roles: c.GetRoles()}, err
}

func (h ChartService) UpdateRole(ctx context.Context, req *v1.UpdateRoleRequest) (*v1.UpdateRoleResponse, error) {
	role, warnings, err := chartRoles.update(ctx, h.Orgs, req, req.Role)
	return &v1.UpdateRoleResponse{Role: role, Warnings: warnings}, err
}

func (h ChartService) DeleteRole(ctx context.Context, req *v1.DeleteRoleRequest) (*v1.DeleteRoleResponse, error) {
	changes, err := chartRoles.delete(ctx, h.Orgs, req)
	return &v1.DeleteRoleResponse{Changes: changes}, err
}
