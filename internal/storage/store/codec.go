package store

import (
	"fmt"

	"google.golang.org/protobuf/proto"
)

// message is a pointer to a generated message.
type message[T any] interface {
	*T
	proto.Message
}

// decode and decodeAll take a query's results as they come.
func decode[T any, M message[T]](doc []byte, err error) (M, error) {
	if err != nil {
		return nil, translate(err)
	}
	m := M(new(T))
	if err := proto.Unmarshal(doc, m); err != nil {
		return nil, fmt.Errorf("decode a stored %s: %w", m.ProtoReflect().Descriptor().Name(), err)
	}
	return m, nil
}

func decodeAll[T any, M message[T]](docs [][]byte, err error) ([]M, error) {
	all := make([]M, len(docs))
	for i := 0; i < len(docs) && err == nil; i++ {
		all[i], err = decode[T, M](docs[i], nil)
	}
	if err != nil {
		return nil, translate(err)
	}
	return all, nil
}

// notNull keeps an empty value from being sent as NULL.
func notNull(value []byte) []byte {
	if value == nil {
		return []byte{}
	}
	return value
}
