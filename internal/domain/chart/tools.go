package chart

import (
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// GitHubToken is the one grant that is no call: it gives each activation a fresh GH_TOKEN.
const GitHubToken = "github_token"

// Tools returns, sorted, every tool that can be granted: GitHubToken, and those that the API's (access) options name.
func Tools() []string { return slices.Clone(tools()) }

var tools = sync.OnceValue(func() []string {
	names := []string{GitHubToken}
	api := v1.File_wheelhouse_v1_access_proto.Package()
	protoregistry.GlobalFiles.RangeFilesByPackage(api, func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				access, _ := proto.GetExtension(methods.Get(j).Options(), v1.E_Access).(*v1.Access)
				names = append(names, access.GetTools()...)
			}
		}
		return true
	})
	return sortedSet(names)
})
