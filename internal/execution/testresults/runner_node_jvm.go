package testresults

// nodeAndJVMRunners is the registry's part for JavaScript and the JVM.
func nodeAndJVMRunners() []runner {
	return []runner{
		{name: "node", prepare: prepareNode, settings: []string{"node.config.json"}},
		{name: "jest", settings: []string{"jest.config.*", "package.json"}},
		{name: "vitest", settings: []string{"vitest.config.*", "vitest.*.config.*", "vite.config.*", "vitest.workspace.*", "vitest.projects.*"}},
		{
			name: "maven", prepare: prepareMaven, programs: []string{"mvn"}, wrapper: runMaven,
			settings: []string{"pom.xml", ".mvn/maven.config", ".mvn/jvm.config", ".mvn/extensions.xml", "junit-platform.properties", "testng.xml"},
		},
		{
			name: "gradle", prepare: prepareGradle,
			settings: []string{"*.gradle", "*.gradle.kts", "gradle.properties", "junit-platform.properties", "testng.xml"},
		},
	}
}
