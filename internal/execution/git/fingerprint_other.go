//go:build !linux

package git

func folderFingerprint(string) string { return "" }
