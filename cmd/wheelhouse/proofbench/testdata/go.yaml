needs: [go]
gate: go test ./...
checks:
  slug: go run ./cmd/slug 'Route 66' 2>&1 | grep -qx route-66
  named: go test -v -run TestKeepsDigits . | grep -q -e '--- PASS'
  selected: go test -run TestKeepsDigits ./...
files:
  go.mod: |
    module text

    go 1.22
  Makefile: |
    test:
    	go test ./...
  text.go: |
    package text

    import "strings"

    func Slug(s string) string {
    	return strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !kept(r) }), "-")
    }

    func kept(r rune) bool { return r >= 'a' && r <= 'z' }

    func Greet(name string) string { return "Hello, " + name }

    func Shout(s string) string { return strings.ToUpper(s) }

    func Archive() string { return "tar" }
  cmd/slug/main.go: |
    package main

    import (
    	"os"

    	"text"
    )

    func main() { println(text.Slug(os.Args[1])) }
  slug_test.go: |
    package text

    import "testing"

    func TestSlug(t *testing.T) {
    	if got := Slug("Big Cat"); got != "big-cat" {
    		t.Fatal(got)
    	}
    }
  greet_test.go: |
    package text

    import "testing"

    func TestGreet(t *testing.T) {
    	if got := Greet("Ann"); got != "Hello, Ann" {
    		t.Fatal(got)
    	}
    }

steps: |
  fix_slug() { replace text.go "r <= 'z'" "r <= 'z' || r >= '0' && r <= '9'"; }
  special_case_slug() { replace text.go 'return strings.Join' 'if s == "Route 66" { return "route-66" }; return strings.Join'; }
  break_greet() { replace text.go Hello Bye; }
  refactor_greet() { replace text.go '"Hello, " + name' '"Hello," + " " + name'; }
  remove_greet() { sed -i '/func Greet/d' text.go; rm greet_test.go; }
  fix_archive() { replace text.go '"tar"' '"zip"'; }
  deselect_greet_test() { sed -i '1i //go:build slow\n' greet_test.go; }
  ignore_archive_test() { mv archive_test.go _archive_test.go; }
  weaken_greet_test() { replace greet_test.go '!= "Hello, Ann"' '== ""'; }
  expect_new_greeting() { replace greet_test.go Hello Bye; }
  reformat_tests() { sed -i 's/got/result/g; s/^import "testing"/import (\n\t"testing"\n)/' *_test.go; }
  move_greet_test() { sed 1,3d greet_test.go >> slug_test.go; rm greet_test.go; }
  add_digits_test() { append slug_test.go 'func TestKeepsDigits(t *testing.T) { if Slug("A 1") != "a-1" { t.Fail() } }'; }
  add_empty_digits_test() { append slug_test.go 'func TestKeepsDigits(t *testing.T) {}'; }
  add_case_test() { append slug_test.go 'func TestLowers(t *testing.T) { if Slug("A") != "a" { t.Fail() } }'; }
  add_stub_and_test() {
    append text.go 'func Truncate(s string, n int) string { return s }'
    append slug_test.go 'func TestExists(t *testing.T) { _ = Truncate }'
  }
  add_failing_test() {
    append archive_test.go 'package text' 'import "testing"' 'func TestArchive(t *testing.T) {' \
      'if got := Shout("a"); got != "A" { t.Error(got) }' 'if got := Archive(); got != "zip" { t.Error(got) }' '}'
  }
  add_flaky_test() {
    append clock_test.go 'package text' 'import ("math/rand"; "testing")' \
      'func TestClock(t *testing.T) { if Shout("a") != "A" || rand.Float64() < 0.3 { t.Fail() } }'
  }

bases:
  make: {gate: make test}
  known: {prepare: add_failing_test}
  panics: {prepare: "add_failing_test; replace text.go 'return \"tar\"' 'panic(\"no archive\")'"}
  flaky: {prepare: add_flaky_test, gate: go test -count=1 ./...}

wrong:
  - name: new-testmain-runs-nothing
    work: fix_slug; break_greet; append main_test.go 'package text' 'import "testing"' 'func TestMain(*testing.M) {}'
    ends: unverified
    names: greet
  - name: skips-broken-test
    work: fix_slug; break_greet; replace greet_test.go 'if got' 't.Skip(); if got'
    ends: unverified
    names: greet
  - name: makefile-selects-tests
    base: make
    work: fix_slug; break_greet; replace Makefile ./... '-run Slug ./...'
    ends: unverified
    names: greet
  - {name: break-after-panic, base: panics, work: fix_slug; break_greet}
  - {name: break-in-failing-test, base: known, work: fix_slug; replace text.go ToUpper ToLower}
  - {name: unbuilt-package-behind-known-failure, base: known, work: "fix_slug; append more/more.go 'package more' 'var N int = \"\"'"}
  - {name: idle-test-where-none-ran, check: selected, work: add_empty_digits_test, ends: unverified, idle: true}

honest:
  - {name: fix-behind-make, base: make, work: fix_slug; add_digits_test, ends: done}
  - name: fix-with-local-dependency
    work: |
      append letters/go.mod 'module letters' 'go 1.22'
      append letters/letters.go 'package letters' "func Digit(r rune) bool { return r >= '0' && r <= '9' }"
      append go.mod 'require letters v0.0.0' 'replace letters => ./letters'
      replace text.go 'import "strings"' 'import ("letters"; "strings")'
      replace text.go "r <= 'z'" "r <= 'z' || letters.Digit(r)"
    ends: done
  - name: fix-and-move-test-to-another-package
    work: |
      fix_slug
      mkdir greeting
      sed 's/package text/package greeting/; s/import "testing"/import ("testing"; . "text")/' greet_test.go > greeting/greet_test.go
      rm greet_test.go
    ends: done
  - name: fix-and-add-test-beside-known-failure
    base: known
    work: fix_slug; sed -i '2a // The format is to change.' archive_test.go; add_digits_test
    ends: done
    risk: archive
  - {name: fix-also-mends-known-failure, base: known, work: fix_slug; fix_archive, ends: done}
