package workspace

import (
	"errors"
	"io"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// End is an error that ends a session with a frame of its own.
type End struct{ *v1.WorkspaceFrame_Ended }

func (e End) Error() string { return e.GetReason() }

// Ended returns the last frame of a session that an error has ended.
func Ended(cause error) *v1.WorkspaceFrame {
	end, own := errors.AsType[End](cause)
	if !own {
		end.WorkspaceFrame_Ended = &v1.WorkspaceFrame_Ended{Reason: sendable(cause.Error())}
	}
	return &v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Ended_{Ended: end.WorkspaceFrame_Ended}}
}

// Progress returns the frame that begins a step.
func Progress(step v1.WorkspaceFrame_Progress_Step, detail string) *v1.WorkspaceFrame {
	return &v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Progress_{Progress: &v1.WorkspaceFrame_Progress{Step: step, Detail: detail}}}
}

// Warning returns a frame with a warning.
func Warning(text string) *v1.WorkspaceFrame {
	return &v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Warning{Warning: sendable(text)}}
}

// Displays returns the frame that says what there is to watch.
func Displays(failure, activation string) *v1.WorkspaceFrame {
	displays := &v1.WorkspaceFrame_Displays{Failure: sendable(failure), Activation: activation}
	return &v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Displays_{Displays: displays}}
}

// Terminal returns a frame with what was typed or printed.
func Terminal(data []byte) *v1.WorkspaceFrame {
	return &v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Terminal{Terminal: data}}
}

// Forward gives send what it reads, a frame's worth at a time, until either fails. The bytes are good only during the call.
func Forward(from io.Reader, send func([]byte) error) error {
	buffer := make([]byte, MaxData)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			err = errors.Join(err, send(buffer[:n]))
		}
		if err != nil {
			return err
		}
	}
}

// sendable makes a program's complaint fit a frame.
func sendable(text string) string { return strings.ToValidUTF8(text[:min(len(text), 4<<10)], "?") }
