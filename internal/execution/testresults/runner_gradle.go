package testresults

import _ "embed"

//go:embed hooks/gradle_init.gradle
var gradleHook string

// prepareGradle has every Gradle build apply gradleHook, whether gradle or a project's gradlew starts it.
func prepareGradle(r *Recording) {
	if !r.hasJava() {
		return
	}
	r.put("init.gradle", gradleHook)
	r.addStartUpLine(`"${GRADLE_USER_HOME:-$HOME/.gradle}"/init.d/wheelhouse.gradle`,
		`if (System.getenv("`+folderVariable+`")) apply from: new File(System.getenv("`+folderVariable+`"), "init.gradle")`)
}
