package workarea

import (
	"cmp"
	"io"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
)

// The API's limits on an activation's artifacts.
const (
	maxArtifacts     = 64
	maxArtifactBytes = 16 << 20
)

// maxName bounds the path of a note or an artifact.
const maxName = 200

// ReadFiles reads the regular files that commands left in a folder, in order of name, with secrets removed. Those that do not fit
// the limits are named in the transcript, and are nil.
func (a *Area) ReadFiles(dir, what string, count, size int) map[string][]byte {
	files := map[string][]byte{}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return files
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return files
	}
	defer root.Close()
	var left []string
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // What cannot be listed is not there to keep.
		}
		var content []byte
		if entry.Type().IsRegular() && count > 0 && len(name) <= maxName && a.Redactor.String(name) == name {
			content = a.readFile(root, name, size)
		}
		if files[name] = content; content == nil {
			left = append(left, name)
		} else {
			count, size = count-1, size-len(content)
		}
		return nil
	})
	if len(left) > 0 {
		a.Transcript.Notef("%d %s are left out, as they are not plain files or pass the limits: %s",
			len(left), what, strings.Join(left[:min(len(left), 10)], ", "))
	}
	return files
}

// readFile returns nil if it cannot read a file within size. One that holds no secret stays as it is, so images are unharmed.
func (a *Area) readFile(root *os.Root, name string, size int) []byte {
	file, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(size)+1))
	finder := a.Redactor.Finder()
	if _, _ = finder.Write(content); finder.Found() {
		content = []byte(a.Redactor.String(string(content)))
	}
	if err != nil || len(content) > size {
		return nil
	}
	return content
}

// KeepArtifacts adds what is in a site's artifacts folder to Artifacts. The worker may use half of the room, so that the checks
// have the rest.
func (a *Area) KeepArtifacts(site *runtimes.Site, prefix string) {
	count, size := maxArtifacts, maxArtifactBytes
	if prefix == "" && a.Task != nil {
		count, size = count/2, size/2
	}
	for _, upload := range a.Artifacts {
		count, size = count-1, size-len(upload.GetContent())
	}
	files := a.ReadFiles(site.Artifacts, "artifacts", count, size)
	for _, name := range SortedNames(files) {
		kind := cmp.Or(mime.TypeByExtension(path.Ext(name)), http.DetectContentType(files[name]))
		a.Artifacts = append(a.Artifacts, &v1.Upload{Name: prefix + name, ContentType: kind, Content: files[name]})
	}
}

// SortedNames lists the files that ReadFiles could read.
func SortedNames(files map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return files[name] == nil })
}
