package cli

import "runtime/debug"

// Version is the release's name or else what Go stamped from the repository: a tag, or a time and a commit.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// release is set by the linker, in `make dist` and `make install`.
var release string
