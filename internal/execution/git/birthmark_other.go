//go:build !linux

package git

func birthmark(string) string { return "" }
