//go:build runners

package testresults

import (
	"regexp"
	"strings"
	"testing"
)

func crate(name, edition string) string {
	return "[package]\nname = '" + name + "'\nversion = '0.1.0'\nedition = '" + edition + "'\n"
}

func TestCargo(t *testing.T) {
	value := func(text string) map[string]string {
		return map[string]string{"src/lib.rs": "mod a;\npub fn value() -> u8 { " + text + " }\n"}
	}
	files := value("1")
	files["Cargo.toml"] = crate("a", "2021")
	files["src/a.rs"] = "#[cfg(test)] mod tests { #[test] fn fails() { assert_eq!(crate::value(), 3) } }"
	files["tests/b.rs"] = "#[test] #[should_panic] fn passes() { panic!() }\n#[test] #[ignore = \"not\\nnow\"] fn skipped() {}"
	testRunner(t, subject{
		runner: "cargo", files: files, command: "cargo test --no-fail-fast", failFast: "cargo -q t -- --nocapture", settings: ".cargo/config.toml",
		failing: "src/lib.rs::a::tests::fails", passing: "tests/b.rs::passes", skipped: "tests/b.rs::skipped", file: "src/a.rs",
		moved:      map[string]string{"src/a.rs": "#[cfg(test)]\nmod tests {\n#[test]\nfn fails() {\n  assert_eq!(\ncrate::value(),\n3,\n)\n}\n}"},
		otherFault: value("2"), mended: value("3"), broken: value("three"),
	})
}

func TestCargoWorkspace(t *testing.T) {
	const docs = "/// ```\n/// assert_eq!(1, 1);\n/// ```\n/// ```\n/// assert_eq!(1, 2);\n/// ```\n/// ```compile_fail\n/// no\n/// ```\npub fn f() {}\n"
	p := newProject(t, map[string]string{
		"Cargo.toml":       "[workspace]\nmembers = ['old', 'new']\nresolver = '2'\n",
		"old/Cargo.toml":   crate("old", "2021") + "[[test]]\nname = 'own'\nharness = false\n",
		"old/src/lib.rs":   docs,
		"new/Cargo.toml":   crate("new", "2024"),
		"new/README.md":    "Prose.\n\n```\nassert!(true);\n```\n",
		"new/src/lib.rs":   "#![doc = include_str!(\"../README.md\")]\n" + docs + `#[test] fn alone() { assert!(std::env::var("` + folderVariable + `").is_err()) }`,
		"old/tests/own.rs": `fn main() { assert!(std::env::args().all(|a| !a.contains("logfile")) && std::env::var("BREAK").is_err()) }`,
	})
	want := map[string]Status{"new/src/lib.rs::alone": Passed, "new/README.md - (crate)": Passed}
	for _, file := range []string{"old/src/lib.rs", "new/src/lib.rs"} {
		want[file+" - f"] = Passed
		want[file+" - f (2)"] = Failed
		want[file+" - f (3)"] = Passed
	}
	keepGoing := Options{KeepGoing: true}
	first := p.run("cargo test", keepGoing)
	first.expect(t, true, want)
	p.run("BREAK=1 cargo test", keepGoing).expect(t, false, want)

	const script = "cargo test --no-fail-fast -- --test-threads=1"
	varies := regexp.MustCompile(`\d+\.\d+s|\(\d+\)|rustdoctest\w+`)
	plain, recorded := p.plain(script), p.run(script, Options{})
	if plain.code != recorded.code || varies.ReplaceAllString(plain.output, "") != varies.ReplaceAllString(recorded.output, "") {
		t.Errorf("exit code %d with\n%s\nwant %d with\n%s", recorded.code, recorded.output, plain.code, plain.output)
	}

	edited := "\n/// Prose.\n" + strings.Replace(docs, "1, 1", "2, 2", 1)
	p.write(map[string]string{"old/src/lib.rs": edited, "new/src/lib.rs": edited})
	ran := p.run("cargo test --doc", keepGoing)
	for _, file := range []string{"old/src/lib.rs", "new/src/lib.rs"} {
		if id := file + " - f (2)"; ran.Tests[id] != first.Tests[id] {
			t.Errorf("moving %+v gives %+v", first.Tests[id], ran.Tests[id])
		}
		if id := file + " - f"; ran.Tests[id].Status != Passed || ran.Tests[id].Source == first.Tests[id].Source {
			t.Errorf("editing %+v gives %+v", first.Tests[id], ran.Tests[id])
		}
	}
}

func TestCargoCrashes(t *testing.T) {
	p := newProject(t, map[string]string{"Cargo.toml": crate("a", "2021"), "src/main.rs": `fn main() {}
#[test] fn a_fails() -> Result<(), u8> { Err(1) }
#[test] fn b_aborts() { std::process::abort() }
#[test] fn c_exits() { std::process::exit(0) }
#[test] #[should_panic(expected = "x")] fn d_fails() { panic!("two\nlines") }
#[test] fn e_passes() {}`})
	const script = "cargo test -- --test-threads 1"
	p.run(script, Options{}).expect(t, false, map[string]Status{"src/main.rs::a_fails": Failed, "src/main.rs::b_aborts": Failed})
	p.run(script, Options{KeepGoing: true}).expect(t, true, map[string]Status{
		"src/main.rs::a_fails": Failed, "src/main.rs::b_aborts": Failed, "src/main.rs::c_exits": Failed, "src/main.rs::d_fails": Failed,
		"src/main.rs::e_passes": Passed,
	})
	p.run("cargo test e_passes | true", Options{}).expect(t, true, map[string]Status{"src/main.rs::e_passes": Passed})
	p.write(map[string]string{".cargo/config.toml": "[target.'cfg(unix)']\nrunner = 'env'\n"})
	p.run("cargo test e_passes", Options{}).expect(t, true, nil)
}
