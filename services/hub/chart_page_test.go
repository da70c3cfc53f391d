package hub_test

import (
	"fmt"
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// chartPage is a reply of one of the chart's list methods.
type chartPage interface {
	proto.Message
	GetNextPageToken() string
}

func TestTheChartsListsComeWholeOrInPages(t *testing.T) {
	o := startChartOrg(t)
	ctx, c := t.Context(), o.Charts
	// A language's collation would put these in another order than their bytes do.
	for _, name := range []string{"a", "ab", "a-c", "a0"} {
		o.ok(c.CreateRole(ctx, &v1.CreateRoleRequest{Role: &v1.Role{Name: name}}))
		o.ok(c.CreatePod(ctx, &v1.CreatePodRequest{Pod: &v1.Pod{Name: name}}))
		o.ok(c.CreateStream(ctx, &v1.CreateStreamRequest{Stream: &v1.Stream{Name: name}}))
		o.ok(c.CreatePosition(ctx, chartText[v1.CreatePositionRequest](t, fmt.Sprintf(`position {name: %q, role: %[1]q, subscribes {stream: "a"}}`, name))))
		o.ok(c.HireWorker(ctx, chartText[v1.HireWorkerRequest](t, fmt.Sprintf(`worker {name: %q, kind: human, position: "a", grants: ["publish", "dm"]}`, name))))
	}
	whole := o.chart()
	grants := new(v1.ListGrantsResponse)
	for _, worker := range whole.Workers {
		for _, tool := range worker.Grants {
			grants.Grants = append(grants.Grants, &v1.Grant{Worker: worker.Name, Tool: tool})
		}
	}
	members := chartText[v1.ListMembersResponse](t, `
		members [{position: "a", workers: ["a", "a-c", "a0", "ab"]}, {position: "a-c"}, {position: "a0"}, {position: "ab"}]`)

	for want, list := range map[proto.Message]func(size int32, token string) (chartPage, error){
		&v1.ListRolesResponse{Roles: whole.Roles}: func(size int32, token string) (chartPage, error) {
			return c.ListRoles(ctx, &v1.ListRolesRequest{PageSize: size, PageToken: token})
		},
		&v1.ListPodsResponse{Pods: whole.Pods}: func(size int32, token string) (chartPage, error) {
			return c.ListPods(ctx, &v1.ListPodsRequest{PageSize: size, PageToken: token})
		},
		&v1.ListPositionsResponse{Positions: whole.Positions}: func(size int32, token string) (chartPage, error) {
			return c.ListPositions(ctx, &v1.ListPositionsRequest{PageSize: size, PageToken: token})
		},
		&v1.ListWorkersResponse{Workers: whole.Workers}: func(size int32, token string) (chartPage, error) {
			return c.ListWorkers(ctx, &v1.ListWorkersRequest{PageSize: size, PageToken: token})
		},
		&v1.ListStreamsResponse{Streams: whole.Streams}: func(size int32, token string) (chartPage, error) {
			return c.ListStreams(ctx, &v1.ListStreamsRequest{PageSize: size, PageToken: token})
		},
		grants: func(size int32, token string) (chartPage, error) {
			return c.ListGrants(ctx, &v1.ListGrantsRequest{PageSize: size, PageToken: token})
		},
		members: func(size int32, token string) (chartPage, error) {
			return c.ListMembers(ctx, &v1.ListMembersRequest{Stream: "a", PageSize: size, PageToken: token})
		},
	} {
		all, err := list(0, "")
		o.ok(all, err)
		o.same(all, want)

		fields := want.ProtoReflect().Descriptor().Fields()
		items := want.ProtoReflect().Get(fields.ByNumber(1)).List().Len()
		joined, token := want.ProtoReflect().New().Interface(), ""
		for range (items + 2) / 3 {
			page, err := list(3, token)
			o.ok(page, err)
			if n := page.ProtoReflect().Get(fields.ByNumber(1)).List().Len(); n > 3 {
				t.Errorf("a page of 3 has %d: %v", n, page)
			}
			token = page.GetNextPageToken()
			proto.Merge(joined, page)
		}
		if token != "" {
			t.Errorf("the last page of %T has the token %q", want, token)
		}
		joined.ProtoReflect().Clear(fields.ByName("next_page_token"))
		o.same(joined, want)

		o.fails(connect.CodeInvalidArgument, "page_size")(list(-1, ""))
		o.fails(connect.CodeInvalidArgument, "NUL")(list(1, "\x00"))
	}
}
