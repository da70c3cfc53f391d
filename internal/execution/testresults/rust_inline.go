package testresults

// MayHoldTests reports whether RestoreInline can do anything for a source file.
func MayHoldTests(path string) bool { return false }

// RestoreInline returns a source file's text with its inline tests replaced by those of another version. If both have the same tests, it
// returns the text unchanged.
func RestoreInline(path, text, testsFrom string) string { return text }
