package testresults

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// The flags of `go test`, as `go help test`, `testflag` and `build` give them. Any other is the test binary's.
var (
	goSwitches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json linkshared modcacherw msan n race short
		trimpath v work x`)
	goValueFlags = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg
		coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list memprofile memprofilerate
		mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet`)
)

type goFlag struct{ name, value string }

// goArguments is a call of `go test`, taken apart.
type goArguments struct {
	// dir is the value of -C.
	dir      string
	flags    []goFlag
	packages []string
	// rest is for the test binary.
	rest []string
}

// parseGoArguments reports false for any command but a well-formed `go test`.
func parseGoArguments(args []string) (goArguments, bool) {
	var call goArguments
	at := 0
	if first := strings.TrimLeft(args[0], "-"); first == "C" {
		at = 2
	} else if strings.HasPrefix(first, "C=") {
		at = 1
	}
	if at >= len(args) || args[at] != "test" {
		return call, false
	}
	args = slices.Delete(slices.Clone(args), at, at+1)
	listEnded := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."), "=")
		isFlag := strings.HasPrefix(arg, "-")
		switch {
		case !isFlag && !listEnded:
			call.packages = append(call.packages, arg)
			continue
		case !isFlag, arg == "--", name == "args":
			call.rest = append(call.rest, args[i:]...)
			return call, true
		case name == "h", name == "help":
			return call, false
		case slices.Contains(goSwitches, name):
			if !hasValue {
				value = "true"
			}
		case !slices.Contains(goValueFlags, name):
			call.rest = append(call.rest, arg)
			if !hasValue && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
				call.rest = append(call.rest, args[i])
			}
			listEnded = true
			continue
		case !hasValue && i+1 == len(args):
			return call, false
		case !hasValue:
			i++
			value = args[i]
		}
		listEnded = listEnded || len(call.packages) > 0
		if name == "C" {
			call.dir = value
		} else {
			call.flags = append(call.flags, goFlag{name, value})
		}
	}
	return call, true
}

// value returns a flag's value, from the command line or else from GOFLAGS.
func (a goArguments) value(name string) string {
	for _, flag := range slices.Backward(a.flags) {
		if flag.name == name {
			return flag.value
		}
	}
	for _, flag := range slices.Backward(strings.Fields(os.Getenv("GOFLAGS"))) {
		if flag, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), name); ok && (flag == "" || flag[0] == '=') {
			if flag == "" {
				return "true"
			}
			return flag[1:]
		}
	}
	return ""
}

func (a goArguments) isSet(name string) bool {
	set, _ := strconv.ParseBool(a.value(name))
	return set
}

// without returns a copy that lacks some flags.
func (a goArguments) without(names ...string) goArguments {
	a.flags = slices.DeleteFunc(slices.Clone(a.flags), func(flag goFlag) bool { return slices.Contains(names, flag.name) })
	return a
}

// with returns a copy in which a flag has this value.
func (a goArguments) with(name, value string) goArguments {
	a = a.without(name)
	a.flags = append(a.flags, goFlag{name, value})
	return a
}

// words returns the arguments for a subcommand of go.
func (a goArguments) words(subcommand string) []string {
	words := []string{subcommand}
	if a.dir != "" {
		words = append(words, "-C="+a.dir)
	}
	for _, flag := range a.flags {
		words = append(words, "-"+flag.name+"="+flag.value)
	}
	return slices.Concat(words, a.packages, a.rest)
}
