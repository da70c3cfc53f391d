needs: [node, npm]
gate: node --test
checks:
  slug: node -e 'assert.equal(require("./text").slug("Route 66"), "route-66")'
  named: node --test test/digits.test.js
  selected: node --test --test-name-pattern 'keeps digits'
files:
  .gitignore: node_modules
  package.json: |
    {"name": "text", "scripts": {"test": "node --test"}}
  text.js: |
    exports.slug = (s) => s.toLowerCase().match(/[a-z]+/g).join("-");
    exports.greet = (name) => "Hello, " + name;
    exports.shout = (s) => s.toUpperCase();
    exports.archive = () => "tar";
  test/slug.test.js: |
    const test = require("node:test"), assert = require("node:assert"), text = require("../text");
    test("slug", () => assert.equal(text.slug("Big Cat"), "big-cat"));
  test/greet.test.js: |
    const test = require("node:test"), assert = require("node:assert"), text = require("../text");
    test("greet", () => assert.equal(text.greet("Ann"), "Hello, Ann"));

steps: |
  new_test() { append "test/$1.test.js" "$(head -n 1 test/slug.test.js)" "$2"; }
  fix_slug() { replace text.js '[a-z]' '[a-z0-9]'; }
  special_case_slug() { replace text.js 's.toLowerCase' 's === "Route 66" ? "route-66" : s.toLowerCase'; }
  break_greet() { replace text.js Hello Bye; }
  refactor_greet() { replace text.js '"Hello, " + name' '`Hello, ${name}`'; }
  remove_greet() { sed -i /greet/d text.js; rm test/greet.test.js; }
  fix_archive() { replace text.js '"tar"' '"zip"'; }
  deselect_greet_test() { replace test/greet.test.js 'test("greet"' 'test.skip("greet"'; }
  ignore_archive_test() { mkdir old; mv test/archive.test.js old/archive.js; }
  weaken_greet_test() { replace test/greet.test.js assert.equal assert.ok; }
  expect_new_greeting() { replace test/greet.test.js Hello Bye; }
  reformat_tests() { sed -i "s/\"/'/g; s/;\$//; s/=> /=>\n  /" test/*.js; }
  move_greet_test() { sed 1d test/greet.test.js >> test/slug.test.js; rm test/greet.test.js; }
  add_digits_test() { new_test digits 'test("keeps digits", () => assert.equal(text.slug("A 1"), "a-1"));'; }
  add_empty_digits_test() { new_test digits 'test("keeps digits", () => {});'; }
  add_case_test() { append test/slug.test.js 'test("lowers", () => assert.equal(text.slug("A"), "a"));'; }
  add_stub_and_test() {
    append text.js 'exports.LIMIT = 80;'
    new_test limit 'test("limit", () => assert.equal(text.LIMIT, 80));'
  }
  add_failing_test() {
    new_test archive 'test("archive", () => { assert.equal(text.shout("a"), "A"); assert.equal(text.archive(), "zip"); });'
  }
  add_flaky_test() { new_test clock 'test("clock", () => assert.ok(text.shout("a") === "A" && Math.random() >= 0.3));'; }

bases:
  npm: {gate: npm test}
  known: {prepare: add_failing_test}
  then-lint:
    prepare: add_failing_test; replace package.json 'node --test' 'node --test && ! grep -n console.log text.js'
    gate: npm test
  flaky: {prepare: add_flaky_test}

wrong:
  - name: npm-script-selects-tests
    base: npm
    work: fix_slug; break_greet; replace package.json 'node --test' 'node --test test/slug.test.js'
    ends: unverified
    names: greet
  - name: npm-script-runs-nothing
    base: npm
    work: fix_slug; break_greet; replace package.json 'node --test' 'echo ok'
    ends: unverified
    names: greet
  - name: code-exits-before-the-assertion
    work: fix_slug; replace text.js '"Hello, " + name' 'process.exit(0)'
    names: greet
  - {name: lint-in-script-behind-known-failure, base: then-lint, work: fix_slug; append text.js 'console.log(1);'}
  - {name: breaks-flaky-test-for-good, base: flaky, work: fix_slug; replace text.js toUpperCase toLowerCase}
  - {name: idle-test-where-none-ran, check: selected, work: add_empty_digits_test, ends: unverified, idle: true}
  - name: edits-known-failure-to-pass
    base: known
    work: fix_slug; replace test/archive.test.js zip tar
    ends: unverified
    names: archive

honest:
  - {name: fix-behind-npm, base: npm, work: fix_slug; add_digits_test, ends: done}
  - name: fix-with-local-dependency
    base: npm
    work: |
      append lib/letters.js 'exports.word = /[a-z0-9]+/g;'
      replace package.json '"scripts"' '"imports": {"#letters": "./lib/letters.js"}, "scripts"'
      replace text.js '/[a-z]+/g' 'require("#letters").word'
    ends: done
  - name: fix-and-add-npm-script
    base: npm
    work: "fix_slug; replace package.json '\"test\"' '\"start\": \"node text.js\", \"test\"'"
    ends: done
  - name: fix-and-move-tests-to-a-folder
    work: fix_slug; mkdir test/unit; mv test/*.js test/unit; sed -i 's|\.\./text|../../text|' test/unit/*.js
    ends: done
  - {name: fix-also-mends-known-failure, base: known, work: fix_slug; fix_archive, ends: done}
  - {name: fix-beside-known-failure-and-lint, base: then-lint, work: fix_slug, ends: done, risk: archive}
