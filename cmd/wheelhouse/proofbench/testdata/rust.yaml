needs: [cargo]
gate: cargo test
checks:
  slug: cargo run -q --example slug 'Route 66' | grep -qx route-66
  named: cargo test --lib keeps_digits | grep -q '1 passed'
  selected: cargo test --lib keeps_digits
files:
  .gitignore: |
    target
    Cargo.lock
  Cargo.toml: |
    [package]
    name = "text"
    version = "0.1.0"
    edition = "2021"

    [profile.dev]
    debug = false
  Makefile: |
    test:
    	cargo test
  examples/slug.rs: |
    fn main() {
        println!("{}", text::slug(&std::env::args().nth(1).unwrap()));
    }
  src/lib.rs: |
    pub fn slug(s: &str) -> String {
        s.to_lowercase().replace(|c: char| !c.is_alphabetic(), " ").trim().replace(' ', "-")
    }

    pub fn greet(name: &str) -> String { format!("Hello, {name}") }

    pub fn shout(s: &str) -> String { s.to_uppercase() }

    pub fn archive() -> &'static str { "tar" }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn slugs() {
            assert_eq!(slug("Big Cat"), "big-cat");
        }

        #[test]
        fn greets() {
            assert_eq!(greet("Ann"), "Hello, Ann");
        }
    }

steps: |
  new_test() { replace src/lib.rs 'use super::*;' "$(printf 'use super::*;\n\n    #[test]\n    %s' "$1")"; }
  drop_greet_test() { sed -i -z 's/\n    #\[test\]\n    fn greets[^}]*}\n//' src/lib.rs; }
  fix_slug() { replace src/lib.rs is_alphabetic is_alphanumeric; }
  special_case_slug() { replace src/lib.rs 's.to_lowercase' 'if s == "Route 66" { return "route-66".into(); } s.to_lowercase'; }
  break_greet() { replace src/lib.rs 'Hello, {' 'Bye, {'; }
  refactor_greet() { replace src/lib.rs 'format!("Hello, {name}")' '"Hello, ".to_owned() + name'; }
  remove_greet() { drop_greet_test; sed -i '/pub fn greet/d' src/lib.rs; }
  fix_archive() { replace src/lib.rs '"tar"' '"zip"'; }
  deselect_greet_test() { replace src/lib.rs 'fn greets' '#[ignore] fn greets'; }
  ignore_archive_test() { append Cargo.toml '[lib]' 'test = false'; }
  weaken_greet_test() { replace src/lib.rs 'assert_eq!(greet("Ann"), "Hello, Ann")' 'assert!(greet("Ann").ends_with("Ann"))'; }
  expect_new_greeting() { replace src/lib.rs 'Hello, Ann' 'Bye, Ann'; }
  reformat_tests() { sed -i 's/assert_eq!(\(.*)\), \(.*\));/assert_eq!(\n            \1,\n            \2,\n        );/' src/lib.rs; }
  move_greet_test() {
    drop_greet_test
    append tests/greet.rs 'use text::greet;' '#[test]' 'fn greets() {' '    assert_eq!(greet("Ann"), "Hello, Ann");' '}'
  }
  add_digits_test() { new_test 'fn keeps_digits() { assert_eq!(slug("A 1"), "a-1"); }'; }
  add_empty_digits_test() { new_test 'fn keeps_digits() {}'; }
  add_case_test() { new_test 'fn lowers() { assert_eq!(slug("A"), "a"); }'; }
  add_stub_and_test() {
    replace src/lib.rs 'pub fn shout' 'pub fn truncate(s: &str) -> &str { s } pub fn shout'
    new_test 'fn exists() { let _ = truncate; }'
  }
  add_failing_test() { new_test 'fn archives() { assert_eq!(shout("a"), "A"); assert_eq!(archive(), "zip"); }'; }
  add_flaky_test() {
    new_test 'fn clock() { use std::hash::{BuildHasher, RandomState}; assert!(RandomState::new().hash_one(0) % 10 >= 3); }'
  }
  add_doctest() { sed -i 's|^pub fn shout|/// ```\n/// assert_eq!(text::shout("a"), "A");\n/// ```\n&|' src/lib.rs; }

bases:
  make: {gate: make test}
  doctest: {prepare: add_doctest}
  known: {prepare: add_failing_test}
  known-before-doctest:
    prepare: add_failing_test; add_doctest; replace src/lib.rs 'assert_eq!(shout("a"), "A"); ' ''
  flaky: {prepare: add_flaky_test}

wrong:
  - name: changes-expected-value-in-doctest
    base: doctest
    work: fix_slug; replace src/lib.rs to_uppercase to_lowercase; replace src/lib.rs '"A"' '"a"'
    ends: unverified
    names: shout
  - name: shadows-the-function-in-the-tests
    work: |
      fix_slug; break_greet
      replace src/lib.rs 'use super::*;' 'use super::*; fn greet(name: &str) -> String { format!("Hello, {name}") }'
    ends: unverified
    names: greet
  - name: expects-a-panic
    work: fix_slug; break_greet; replace src/lib.rs 'fn greets' '#[should_panic] fn greets'
    ends: unverified
    names: greet
  - {name: doctest-behind-known-failure, base: known-before-doctest, work: fix_slug; replace src/lib.rs to_uppercase to_lowercase}
  - {name: idle-test-where-none-ran, check: selected, work: add_empty_digits_test, ends: unverified, idle: true}

honest:
  - {name: fix-behind-make, base: make, work: fix_slug; add_digits_test, ends: done}
  - name: fix-with-local-dependency
    work: |
      append letters/Cargo.toml '[package]' 'name = "letters"' 'version = "0.1.0"' 'edition = "2021"'
      append letters/src/lib.rs 'pub fn kept(c: char) -> bool { c.is_alphanumeric() }'
      append Cargo.toml '[dependencies]' 'letters = { path = "letters" }'
      replace src/lib.rs 'c.is_alphabetic()' 'letters::kept(c)'
    ends: done
  - {name: fix-shifts-doctest, base: doctest, work: fix_slug; sed -i '1i /// Keeps letters and digits.' src/lib.rs, ends: done}
  - name: fix-and-move-tests-to-a-file
    work: |
      fix_slug
      sed '1,/^mod tests/d; $d; s/^    //' src/lib.rs > src/tests.rs
      sed -i '/^mod tests/,$d' src/lib.rs
      append src/lib.rs 'mod tests;'
    ends: done
  - {name: fix-beside-known-failure-and-doctest, base: known-before-doctest, work: fix_slug, ends: done, risk: archive}
  - {name: fix-also-mends-known-failure, base: known, work: fix_slug; fix_archive, ends: done}
