//go:build runners

package testresults

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wheelhouse/internal/execution/launcher"
)

const sumsFile = "core/src/test/java/app/SumsTest.java"

func javaTest(class, body string) string {
	return "package app;\nimport org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.*;\n" +
		"@TestMethodOrder(MethodOrderer.MethodName.class)\nclass " + class + " {\n" + body + "\n}\n"
}

// jvmSubject has two modules, of which the first has the failing test. Its ids end with suffix.
func jvmSubject(t *testing.T, runner, suffix string, build map[string]string) subject {
	t.Helper()
	sums := func(layout, value string) map[string]string {
		return map[string]string{sumsFile: javaTest("SumsTest", layout+"@Test void adds() { assertEquals(2, "+value+"); }\n@Test @Disabled void later() {}")}
	}
	files := sums("", "3")
	maps.Copy(files, build)
	files["web/src/test/java/app/PageTest.java"] = javaTest("PageTest", `@Test void environment() { assertNull(System.getenv("`+folderVariable+`")); }`)
	return subject{
		runner: runner, files: files, prepare: keepDownloads(t, runner), file: sumsFile,
		failing: "core:app.SumsTest.adds" + suffix, skipped: "core:app.SumsTest.later" + suffix, passing: "web:app.PageTest.environment" + suffix,
		moved: sums("\n\n// Moved.\n", "3"), otherFault: sums("", "4"), mended: sums("", "2"), broken: sums("", "missing"),
	}
}

// keepDownloads returns what gives a project's home the libraries that earlier tests downloaded, from the user's cache folder.
func keepDownloads(t *testing.T, runner string) func(project) {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	kept := filepath.Join(cache, "wheelhouse-tests", runner)
	if err := os.MkdirAll(kept, 0o755); err != nil {
		t.Fatal(err)
	}
	return func(p project) {
		downloads := filepath.Join(p.site.Home, map[string]string{"maven": ".m2/repository", "gradle": ".gradle/caches"}[runner])
		p.plain("mkdir -p " + quote(downloads))
		copyAll := func(from, to string) {
			if output, err := exec.Command("cp", "-an", from+"/.", to).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		}
		copyAll(kept, downloads)
		if err := launcher.Own(p.site.Home); err != nil {
			t.Fatal(err)
		}
		p.t.Cleanup(func() { copyAll(downloads, kept) })
	}
}

// testJVM checks, through a project's own script, that only the wanted test runs and that nothing hides behind a failing one.
func testJVM(t *testing.T, s subject, command string) {
	t.Helper()
	p := s.project(t)
	p.write(map[string]string{"core/src/test/java/app/CasesTest.java": javaTest("CasesTest",
		`@Nested class Inner { @RepeatedTest(2) void repeats(RepetitionInfo run) { assertEquals(1, run.getCurrentRepetition()); } }`)})
	all := p.run(command, Options{KeepGoing: true})
	var failing []Test
	for _, test := range all.Tests {
		if test.Status == Failed && test.File != "" {
			failing = append(failing, test)
		}
	}
	if all.code != 0 || len(all.Tests) != 5 || len(failing) != 2 {
		t.Fatalf("exit code %d with %v\n%s", all.code, all.Tests, all.output)
	}
	ran := p.run(command, Options{KeepGoing: true, Only: failing})
	if ran.code != 0 || ran.Tests[failing[0].ID] != failing[0] || ran.Tests[failing[1].ID] != failing[1] || ran.Tests[s.passing].Status != 0 {
		t.Errorf("exit code %d with %v, want %v\n%s", ran.code, ran.Tests, failing, ran.output)
	}
	for fault, body := range map[string]string{
		"a failing set-up":     `@BeforeAll static void start() { throw new IllegalStateException(); } @Test void never() {}`,
		"a process that exits": `@Test void exits() { Runtime.getRuntime().halt(1); }`,
	} {
		p.write(map[string]string{"core/src/test/java/app/CasesTest.java": javaTest("CasesTest", body)})
		if ran := p.run(command, Options{KeepGoing: true}); ran.code == 0 || strings.Contains(ran.output, "ompilation") {
			t.Errorf("%s gives exit code %d with %v\n%s", fault, ran.code, ran.Tests, ran.output)
		}
	}
}

func mavenSubject(t *testing.T) subject {
	t.Helper()
	const version = "<groupId>app</groupId><version>1</version>"
	module := func(name string) string {
		return "<project><modelVersion>4.0.0</modelVersion><parent>" + version + "<artifactId>all</artifactId></parent><artifactId>" + name + "</artifactId></project>"
	}
	s := jvmSubject(t, "maven", "", map[string]string{
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion>` + version + `<artifactId>all</artifactId><packaging>pom</packaging>
<modules><module>web</module><module>core</module></modules>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.2</version></plugin></plugins></build></project>`,
		"core/pom.xml": module("core"),
		"web/pom.xml":  module("web"),
		// Like the real one, this ends in a Maven that is not on the PATH.
		"mvnw": "#!/bin/sh\nexec \"$(readlink -f \"$(command -v -p mvn || command -v mvn)\")\" \"$@\"\n",
	})
	s.command = "mvn -B -q test"
	s.settings = "core/pom.xml"
	return s
}

func TestMaven(t *testing.T) {
	s := mavenSubject(t)
	s.files["pom.xml"] = strings.Replace(s.files["pom.xml"], "2.22.2", "3.5.2", 1)
	// This has the failing module first, and stops there.
	s.failFast = "sed -i.old 's|<module>web</module>\\(.*\\)</modules>|\\1<module>web</module></modules>|' pom.xml && mvn -B -q --fail-fast verify -Dmaven.test.failure.ignore=false"
	testRunner(t, s)
}

func TestMavenWrapperWithSurefire2(t *testing.T) {
	testJVM(t, mavenSubject(t), "MAVEN_OPTS=-XX:TieredStopAtLevel=1 ./mvnw -B -q test")
}

func gradleSubject(t *testing.T) subject {
	t.Helper()
	s := jvmSubject(t, "gradle", "()", map[string]string{
		"settings.gradle":   "rootProject.name = 'all'\ninclude 'core', 'web'\n",
		"gradle.properties": "org.gradle.caching=true\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n",
		"build.gradle": `subprojects {
    apply plugin: 'java'
    repositories { mavenCentral() }
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
    }
    test { useJUnitPlatform() }
}
`,
		"gradlew": "#!/bin/sh\nexec gradle \"$@\"\n",
	})
	s.command = "gradle test --continue"
	s.failFast = "gradle test --fail-fast"
	s.settings = "core/build.gradle.kts"
	return s
}

func TestGradle(t *testing.T) {
	s := gradleSubject(t)
	testRunner(t, s)
}

func TestGradleWrapperWithConfigurationCache(t *testing.T) {
	testJVM(t, gradleSubject(t), "./gradlew check --configuration-cache")
}
