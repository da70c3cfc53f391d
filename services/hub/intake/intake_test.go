package intake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

var wire, asJSON = codec{decode: decodeWire}, codec{decode: decodeJSON}

func packed(data []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.Compress(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func nested(depth int) *v1.Draft {
	extra := new(structpb.Struct)
	for range depth {
		extra = &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewStructValue(extra)}}
	}
	return &v1.Draft{Body: `[{"\`, Extra: extra}
}

func TestWhatWouldSwellIsRefusedBeforeItDoes(t *testing.T) {
	deepWire, _ := proto.Marshal(nested(MaxDepth))
	deepJSON, _ := protojson.Marshal(nested(MaxDepth))
	for name, c := range map[string]struct {
		codec codec
		data  []byte
		limit string
	}{
		"a gzip bomb":     {asJSON, bytes.Repeat(packed(make([]byte, 1<<20)), 1000), "32 MiB"},
		"deep protobuf":   {wire, deepWire, "100 levels"},
		"deep JSON":       {asJSON, deepJSON, "100 levels"},
		"empty messages":  {wire, bytes.Repeat([]byte{8<<3 | 2, 0}, 2*MaxValues), "500000 values"},
		"empty objects":   {asJSON, []byte(`{"attachments": [` + strings.Repeat("{},", MaxValues) + "{}]}"), "500000 values"},
		"packed and deep": {wire, packed(deepWire), "100 levels"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := c.codec.UnmarshalRead(t.Context(), bytes.NewBuffer(c.data), new(v1.Draft))
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; fault.KindOf(err) != fault.TooLarge || !strings.Contains(err.Error(), c.limit) || took > 2<<20 {
			t.Errorf("%s: got %v, after allocating %d bytes", name, err, took)
		}
	}
}

func FuzzDecode(f *testing.F) {
	draft := nested(30)
	draft.Body += strings.Repeat("[", 2*MaxDepth)
	binary, _ := proto.Marshal(draft)
	text, _ := protojson.Marshal(draft)
	for data, c := range map[string]codec{string(binary): wire, string(packed(binary)): wire, string(text): asJSON, string(packed(text)): asJSON} {
		got := new(v1.Draft)
		if err := c.UnmarshalRead(f.Context(), strings.NewReader(data), got); err != nil || !proto.Equal(got, draft) {
			f.Fatalf("%.40q gives %v", data, err)
		}
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := wire.UnmarshalRead(t.Context(), bytes.NewReader(data), new(v1.Draft))
		if err != nil && fault.KindOf(err) != fault.TooLarge && proto.Unmarshal(data, new(v1.Draft)) == nil {
			t.Fatalf("good protobuf is refused: %v", err)
		}
		if err := CheckJSON(t.Context(), data); err != nil && bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= MaxDepth && len(data) < MaxValues {
			t.Fatalf("shallow text is refused: %v", err)
		}
	})
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestLargeRequestsShareARoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, leave := NewMemoryPool(), make(chan struct{})
		post := func(size int64, protocol int) <-chan error {
			result := make(chan error, 1)
			guard := &Guard{Rule: func(*http.Request) Rule { return Rule{MaxBytes: MaxCallBytes, Pool: pool} }, Next: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				_, err := io.Copy(io.Discard, r.Body)
				if result <- err; err == nil && size > SmallBytes {
					<-leave
				}
			})}
			r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", io.LimitReader(zeros{}, size))
			if r.ProtoMajor = protocol; protocol == 1 {
				r.ContentLength = size
			}
			go guard.ServeHTTP(httptest.NewRecorder(), r)
			synctest.Wait()
			return result
		}
		want := func(what string, result <-chan error, kind fault.Kind, wait time.Duration) {
			t.Helper()
			start := time.Now()
			if err := <-result; fault.KindOf(err) != kind || time.Since(start) != wait {
				t.Errorf("%s: got %v after %s", what, err, time.Since(start))
			}
		}
		want("too large", post(MaxCallBytes+1, 1), fault.TooLarge, 0)
		want("too large, with no length", post(MaxCallBytes+1, 2), fault.TooLarge, 0)
		want("the first", post(MaxCallBytes, 1), 0, 0)
		want("the second", post(MaxCallBytes, 2), 0, 0)
		want("a small one", post(SmallBytes, 1), 0, 0)
		want("over HTTP/2", post(1<<20, 2), fault.TooMany, 0)
		want("over HTTP/1", post(1<<20, 1), fault.TooMany, PoolWait)
		waiting := post(1<<20, 1)
		close(leave)
		want("once the pool is free", waiting, 0, 0)
		if synctest.Wait(); !pool.TryAcquire(PoolBytes) {
			t.Error("memory is still held")
		}
	})
}

func TestSlowClientsAreCutOff(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	outcome := make(chan error, 1)
	server := httptest.NewServer(&Guard{ReadTime: 20 * time.Millisecond, WriteTime: 20 * time.Millisecond, Next: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := Read(r, SmallBytes)
		if err == nil {
			_, err = io.Copy(w, zeros{})
		}
		outcome <- err
	})})
	defer server.Close()
	stall := func(length int) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST / HTTP/1.1\r\nHost: hub\r\nContent-Length: %d\r\n\r\n", length)
		select {
		case err := <-outcome:
			return err
		case <-ctx.Done():
			return errors.New("the handler is still held")
		}
	}
	if err := stall(10); !strings.Contains(err.Error(), "took longer to arrive") {
		t.Errorf("one that does not send: %v", err)
	}
	if err := stall(0); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("one that does not read: %v", err)
	}
}
