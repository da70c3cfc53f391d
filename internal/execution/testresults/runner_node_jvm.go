package testresults

// nodeAndJVMRunners is the registry's part for JavaScript and the JVM.
func nodeAndJVMRunners() []runner {
	return []runner{
		{name: "node"},
		{name: "jest"},
		{name: "vitest"},
		{name: "maven"},
		{name: "gradle"},
	}
}
