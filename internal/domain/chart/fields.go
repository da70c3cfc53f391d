package chart

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// runtimeOf returns the name of a worker's runtime, or "", and the names of all runtimes.
func runtimeOf(worker *v1.Worker) (name string, all []string) {
	message := worker.ProtoReflect()
	oneof := message.Descriptor().Oneofs().ByName("runtime")
	if field := message.WhichOneof(oneof); field != nil {
		name = string(field.Name())
	}
	return name, fieldNames(oneof.Fields())
}

func fieldNames(fields protoreflect.FieldDescriptors) []string {
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = string(fields.Get(i).Name())
	}
	return names
}

// choices leaves out an enum's zero, which means unset.
func choices(enum protoreflect.EnumDescriptor) []string {
	names := make([]string, enum.Values().Len()-1)
	for i := range names {
		names[i] = string(enum.Values().Get(i + 1).Name())
	}
	return names
}

// isSection reports whether an org file writes the field as a map with keys of its own.
func isSection(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && !field.IsList() && !field.IsMap() && field.Message().FullName().Parent() != "google.protobuf"
}
