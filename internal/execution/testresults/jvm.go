package testresults

import (
	"os"
	"path/filepath"
	"slices"
)

// hasJava reports whether a command at the site can find Java, as Maven's and Gradle's scripts look for it.
func (r *Recording) hasJava() bool {
	return r.site.Getenv("JAVA_HOME") != "" || slices.ContainsFunc(filepath.SplitList(r.site.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "java"))
		return err == nil
	})
}

// addStartUpLine has the script first add a line to a file in its home, given as a word for the shell, unless the file has it. The
// line stays, so it must do nothing without folderVariable. The sandbox writes it, since commands control what is in their home.
func (r *Recording) addStartUpLine(file, line string) {
	const add = `add() {
	[ -f "$1" ] && while IFS= read -r line; do [ "$line" = "$2" ] && return; done <"$1"
	mkdir -p "${1%/*}" && printf '\n%s\n' "$2" >>"$1"
}
`
	const name = "start_up.sh"
	if r.files[name] == "" {
		// On the script's own first line, so that the shell's messages give the user's line numbers.
		r.Script = "(. " + quote(r.put(name, add)) + ") 2>/dev/null; " + r.Script
	}
	r.files[name] += "add " + file + " " + quote(line) + "\n"
}
