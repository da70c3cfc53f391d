package auth

import (
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

// accessRules has the `(access)` option of each method, by procedure.
var accessRules = sync.OnceValue(func() map[string]*v1.Access {
	rules := map[string]*v1.Access{}
	protoregistry.GlobalFiles.RangeFilesByPackage("wheelhouse.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				method := service.Methods().Get(j)
				rule, _ := proto.GetExtension(method.Options(), v1.E_Access).(*v1.Access)
				rules["/"+string(service.FullName())+"/"+string(method.Name())] = rule
			}
		}
		return true
	})
	return rules
})

// Permit returns Denied unless a method's rule admits the caller. A worker must have been identified, for its grants.
func Permit(rule *v1.Access, by org.Caller) error {
	switch {
	case rule.GetService() != "" || by.Service != "":
		if rule.GetService() != by.Service {
			return fault.New(fault.Denied, "this token may not call this method: each service has methods of its own, and no others")
		}
	case rule.GetLevel() == v1.Access_level_unspecified:
		return fault.New(fault.Denied, "nobody may call this method")
	case by.Level >= rule.Level, by.Limited() && slices.ContainsFunc(rule.Tools, by.Holds):
	case by.Limited() && len(rule.Tools) > 0:
		return fault.New(fault.Denied, "this needs the tool %s, which %s has not been granted; %s",
			strings.Join(rule.Tools, " or "), by.Worker, grantsOf(by))
	default:
		return fault.New(fault.Denied, "this needs a token of level %s, and this one is of level %s", rule.Level, by.Level)
	}
	return nil
}

func grantsOf(by org.Caller) string {
	if len(by.Grants) == 0 {
		return "it has no grants"
	}
	return "it has " + fault.List(by.Grants)
}

// ToolsOf returns a worker's grants or, for another level, the tools all of whose methods it may call.
func ToolsOf(by org.Caller) []string {
	if by.Limited() {
		return by.Grants
	}
	var allowed, denied []string
	for _, rule := range accessRules() {
		if Permit(rule, by) == nil {
			allowed = append(allowed, rule.GetTools()...)
		} else {
			denied = append(denied, rule.GetTools()...)
		}
	}
	slices.Sort(allowed)
	return slices.DeleteFunc(slices.Compact(allowed), func(tool string) bool { return slices.Contains(denied, tool) })
}
