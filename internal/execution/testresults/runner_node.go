package testresults

import (
	_ "embed"
	"strings"
)

var (
	//go:embed hooks/node_preload.cjs
	nodePreload string
	//go:embed hooks/node_test_runner.cjs
	nodeTestHook string
	//go:embed hooks/jest.cjs
	jestHook string
	//go:embed hooks/vitest.cjs
	vitestHook string
)

// prepareNode has every Node process load nodePreload, which serves `node --test`, Jest and Vitest.
func prepareNode(r *Recording) {
	r.put("node_test_runner.cjs", nodeTestHook)
	r.put("jest.cjs", jestHook)
	r.put("vitest.cjs", vitestHook)
	preload := r.put("node_preload.cjs", nodePreload)
	option := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(preload) + `"`
	r.prepend("NODE_OPTIONS", option, " ")
	// Scripts often replace the variable, as in `NODE_OPTIONS=--experimental-vm-modules jest`.
	r.standIn("node", leavePath+`option=`+quote(option)+`
case $NODE_OPTIONS in
*"$option"*) ;;
*) [ -z "$`+folderVariable+`" ] || export NODE_OPTIONS="$option${NODE_OPTIONS:+ }$NODE_OPTIONS" ;;
esac
exec node "$@"
`)
}
