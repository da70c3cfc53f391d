package testresults

import "testing"

func TestRestoreInline(t *testing.T) {
	t.Parallel()
	const awkward = `const S: &str = r#"}" #[test] fn no() {"#; /* /* } */ #[test] */ fn f<'a>(_: &'a u8) -> char { '}' } // #[test]` + "\n"
	for name, c := range map[string]struct{ text, from, want string }{
		"a module": {
			awkward + "fn a() {2} #[cfg(test)] mod tests { new } fn z() {}", "fn a() {1} #[cfg(test)] mod tests { old('\\'', \"\\\"}\") }",
			awkward + "fn a() {2} #[cfg(test)] mod tests { old('\\'', \"\\\"}\") } fn z() {}",
		},
		"only the layout differs": {"#[test]\nfn t() {\n  f(1,\n); // why\n}", "fn gone() {} #[test] fn t() { f(1); }", "#[test]\nfn t() {\n  f(1,\n); // why\n}"},
		"deleted":                 {"fn a() {} // end", "#[tokio::test(x)] async fn t() {}", "fn a() {} // end\n#[tokio::test(x)] async fn t() {}\n"},
		"added":                   {"//! Top.\n/// Docs.\n#[test] fn t() {}\nmod m { #[test] fn u() {} }", "", "//! Top.\n\nmod m {  }"},
		"ignored":                 {"#[test] #[ignore] fn t() {}", "#[test] fn t() {}", "#[test] fn t() {}"},
		"no longer a test":        {"#[cfg(any())] mod tests {} fn t() {}", "#[cfg(test)] mod tests {} #[test] fn t() {}", "#[cfg(test)] mod tests {} #[test] fn t() {}"},
		"a helper now in use":     {"fn h() {2}", "#[cfg(test)] fn h() {1}", "fn h() {2}"},
		"nested": {
			"mod m { impl A { fn a() {2} } #[test] fn t() {2} }", "mod m { impl A { #[cfg(test)] const fn h() {} } #[test] fn t() {1} }",
			"mod m { impl A { fn a() {2} \n#[cfg(test)] const fn h() {}\n} #[test] fn t() {1} }",
		},
		"conditions": {
			"#[cfg(not(test))] fn a() {2} #[cfg(all(not(x), test))] const C: S = S {2};",
			"#[cfg(not(test))] fn a() {1} #[cfg(all(not(x), test))] const C: S = S {1};",
			"#[cfg(not(test))] fn a() {2} #[cfg(all(not(x), test))] const C: S = S {1};",
		},
		"a macro":      {"proptest! { #[test] fn t() {2} }", "proptest! { #[test] fn t() {1} }", "proptest! { #[test] fn t() {1} }"},
		"a whole file": {"#![cfg(test)] fn h() {2}", "#![cfg(test)] fn h() {1}", "#![cfg(test)] fn h() {1}"},
	} {
		if got := RestoreInline("src/a.rs", c.text, c.from); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
		if got := RestoreInline("a.py", c.text, c.from); got != c.text {
			t.Errorf("%s: a file that is not Rust became\n%s", name, got)
		}
	}
}

func FuzzRestoreInline(f *testing.F) {
	f.Add("#[test] fn t() { r#\"", "mod m { #[cfg(test)] /* ")
	f.Add("mod m { #[test] fn t() {}", "mod m { #[test] fn u() {} } #")
	f.Add("} #![", "#[test]")
	f.Fuzz(func(t *testing.T, text, from string) {
		RestoreInline("a.rs", text, from)
		if got := RestoreInline("a.rs", text, text); got != text {
			t.Errorf("its own tests change %q to %q", text, got)
		}
	})
}
