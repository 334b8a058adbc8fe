package tree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// startScanning scans files in the background, and returns the function that waits for that.
func startScanning(files []*File) (wait func()) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for n := int(taken.Add(1)); n <= len(files); n = int(taken.Add(1)) {
				files[n-1].scan()
			}
		}()
	}
	return workers.Wait
}

// scanRest scans the templates of generated sources, and whatever has an unknown suffix and a name that is included.
func (t *Tree) scanRest() {
	startScanning(graph.Filter(t.Files, func(f *File) bool { return f.Template != nil }))()
	others := graph.By(graph.Filter(t.Files, func(f *File) bool { return f.Role == Other && !f.Generated }), (*File).Base)
	for batch := t.Files; batch != nil; {
		var included []*File
		for _, f := range batch {
			if target := t.files[f.linkTarget]; target != nil && f.Role == CUDA && (target.Role == CXX || target.Role == C) {
				target.Shadowed = true
			}
			for _, d := range f.Facts.Directives {
				if d.Kind == scan.Include {
					name := path.Base(strings.Trim(d.Text, `<>"`))
					included = append(included, others[name]...)
					delete(others, name)
				}
			}
		}
		batch = included
		startScanning(batch)()
	}
	scan.ApplyMacros(graph.Map(t.Files, func(f *File) *scan.File { return f.Facts }))
}

func (f *File) scan() {
	facts, err := f.read(filepath.Join(f.Dir.Config.RepoRoot, cmp.Or(f.Template, f).Path))
	if err == nil {
		f.Facts = facts
	} else if !f.Generated { // without its template, a source is only less well known
		f.Refused = err
	}
}

func (f *File) read(name string) (*scan.File, error) {
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return nil, errors.New("it is a broken symbolic link")
		}
		f.linkTarget = strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(f.Dir.Config.RepoRoot)+"/")
		info, err = os.Stat(name)
	}
	switch {
	case strings.ContainsAny(f.Path, `:\`):
		return nil, errors.New("a Bazel label cannot hold a colon or a backslash; rename it")
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case err == nil && info.Size() > scan.MaxSize:
		return nil, scan.ErrTooLarge
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, errors.Unwrap(err) // the message names the file already
	}
	return scan.Source(data)
}
