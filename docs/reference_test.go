package docs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/manualtest"
)

func TestReferenceOfTheAPIIsCurrent(t *testing.T) {
	var services []protoreflect.ServiceDescriptor
	protoregistry.GlobalFiles.RangeFilesByPackage("wheelhouse.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			services = append(services, file.Services().Get(i))
		}
		return true
	})
	slices.SortFunc(services, func(a, b protoreflect.ServiceDescriptor) int { return cmp.Compare(a.Name(), b.Name()) })
	var page strings.Builder
	for _, service := range services {
		fmt.Fprintf(&page, "\n## [%s](../../proto/%s)\n\n%s\n", service.Name(), service.ParentFile().Path(), comment(t, "service", service))
		page.WriteString(manualtest.Table("Method", "Level", "Or a grant of", "Notes"))
		for i := range service.Methods().Len() {
			method := service.Methods().Get(i)
			access, _ := proto.GetExtension(method.Options(), v1.E_Access).(*v1.Access)
			name, level, notes := manualtest.Quote(string(method.Name())), access.GetLevel().String(), comment(t, "rpc", method)
			if method.IsStreamingServer() {
				name += " (streams)"
			}
			if access.GetService() != "" {
				level = access.GetService() + " service"
			}
			if notes == "" {
				notes = "Takes " + fields(method.Input()) + "."
			}
			page.WriteString(manualtest.Row(name, level, manualtest.Quote(access.GetTools()...), notes))
		}
	}
	manualtest.Reference(t, "api.md", page.String())
}

func TestReferenceOfTheEventsIsCurrent(t *testing.T) {
	payloads := new(v1.Event).ProtoReflect().Descriptor().Oneofs().ByName("payload").Fields()
	var rows []string
	for i, topic := range org.Topics() {
		payload := payloads.Get(i).Message()
		rows = append(rows, manualtest.Row(manualtest.Quote(topic), fields(payload), comment(t, "message", payload)))
	}
	slices.Sort(rows)
	manualtest.Reference(t, "events.md", manualtest.Table("Subject", "Fields", "Notes")+strings.Join(rows, ""))
}

func TestReferenceOfTheSettingsIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(manualtest.Table("Setting", "Type", "Default", "Meaning"))
	for _, setting := range settings.All() {
		fallback := manualtest.Quote(setting.Default)
		if setting.Default == "" {
			fallback = "None"
		} else if setting.Name == settings.WorkerPolicy.Name {
			fallback = "[Shipped](../../internal/domain/settings/worker_policy.md)"
		}
		page.WriteString(manualtest.Row(manualtest.Quote(setting.Name), setting.Type, fallback, setting.Description))
	}
	manualtest.Reference(t, "settings.md", page.String())
}

// comment returns, on one line, what is written above a declaration. Compiled descriptors have no comments, so it reads
// the source, which `buf format` keeps regular.
func comment(t *testing.T, keyword string, declared protoreflect.Descriptor) string {
	name := string(declared.Name())
	source := manualtest.Read(t, "proto/"+declared.ParentFile().Path()).Text
	found := regexp.MustCompile(`(?m)((?:^ *//.*\n)*)^ *` + keyword + " " + name + `\b`).FindStringSubmatch(source)
	if found == nil {
		t.Fatalf("%s does not declare %s", declared.ParentFile().Path(), name)
	}
	text := strings.Join(slices.DeleteFunc(strings.Fields(found[1]), func(word string) bool { return word == "//" }), " ")
	for _, subject := range []string{name + " is ", name + " says that ", name + " "} {
		if rest, ok := strings.CutPrefix(text, subject); ok {
			return strings.ToUpper(rest[:1]) + rest[1:]
		}
	}
	return text
}

func fields(message protoreflect.MessageDescriptor) string {
	var names []string
	for i := range message.Fields().Len() {
		names = append(names, string(message.Fields().Get(i).Name()))
	}
	return cmp.Or(manualtest.Quote(names...), "nothing")
}
