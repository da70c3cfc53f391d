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

// CreateRole is for an admin, or a worker with create_role. It returns Exists if the name is taken.
func (h ChartService) CreateRole(ctx context.Context, req *v1.CreateRoleRequest) (*v1.CreateRoleResponse, error) {
	role, warnings, err := chartRoles.create(ctx, h.Orgs, req, req.Role)
	return &v1.CreateRoleResponse{Role: role, Warnings: warnings}, err
}

// GetRole is for a viewer, or a worker with read_chart. It returns NotFound for an unknown name.
func (h ChartService) GetRole(ctx context.Context, req *v1.GetRoleRequest) (*v1.GetRoleResponse, error) {
	role, err := chartRoles.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetRoleResponse{Role: role}, err
}

// UpdateRole is for an admin, or a worker with update_role. It returns NotFound for an unknown name.
func (h ChartService) UpdateRole(ctx context.Context, req *v1.UpdateRoleRequest) (*v1.UpdateRoleResponse, error) {
	role, warnings, err := chartRoles.update(ctx, h.Orgs, req, req.Role)
	return &v1.UpdateRoleResponse{Role: role, Warnings: warnings}, err
}

// DeleteRole is for an admin, or a worker with delete_role. It returns NotFound for an unknown name.
func (h ChartService) DeleteRole(ctx context.Context, req *v1.DeleteRoleRequest) (*v1.DeleteRoleResponse, error) {
	changes, err := chartRoles.delete(ctx, h.Orgs, req)
	return &v1.DeleteRoleResponse{Changes: changes}, err
}
