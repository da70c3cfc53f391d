package org

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

var (
	payloadOneof = (*v1.Event)(nil).ProtoReflect().Descriptor().Oneofs().ByName("payload")

	// payloadFields maps a payload's type to its field of the envelope.
	payloadFields = func() map[protoreflect.FullName]protoreflect.FieldDescriptor {
		fields := map[protoreflect.FullName]protoreflect.FieldDescriptor{}
		for i := range payloadOneof.Fields().Len() {
			field := payloadOneof.Fields().Get(i)
			fields[field.Message().FullName()] = field
		}
		return fields
	}()
)

// Payload returns an event's payload, or nil if this version does not know it.
func Payload(e *v1.Event) proto.Message {
	field := e.ProtoReflect().WhichOneof(payloadOneof)
	if field == nil {
		return nil
	}
	return e.ProtoReflect().Get(field).Message().Interface()
}

// Topic returns the part of an event's subject that follows the org: noun.verb and, for a message, its stream.
func Topic(e *v1.Event) string {
	if published := e.GetMessagePublished(); published != nil {
		return "message.published." + published.GetMessage().GetStream()
	}
	return topicOf(e.ProtoReflect().WhichOneof(payloadOneof))
}

// Topics lists every noun.verb.
func Topics() []string {
	var topics []string
	for i := range payloadOneof.Fields().Len() {
		topics = append(topics, topicOf(payloadOneof.Fields().Get(i)))
	}
	return topics
}

func topicOf(field protoreflect.FieldDescriptor) string {
	return strings.Replace(string(field.Name()), "_", ".", 1)
}
