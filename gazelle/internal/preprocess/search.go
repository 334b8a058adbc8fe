package preprocess

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Header is where an #include leads. If none of File, Label and System is set, the header is missing,
// or is ambiguous between Candidates.
type Header struct {
	Name string
	File *tree.File
	// Searched is true if the compiler finds File only with Root on its search path.
	Searched bool
	Root     string
	// Label comes from gazelle:resolve.
	Label      label.Label
	System     bool // or the toolkit's
	Needs      known.Needs
	Candidates []*tree.File
}

// Found reports whether the header can be included.
func (h *Header) Found() bool { return h.File != nil || h.System || h.Label != label.NoLabel }

type searchKey struct {
	from     *tree.Dir
	spelling string
}

type searcher struct {
	tree     *tree.Tree
	bySuffix map[string][]*tree.File // every tail of every path, each list sorted
	prefixed map[string][]*tree.File // by the name that a rule's include_prefix gives
	results  map[searchKey]*Header
}

func newSearcher(t *tree.Tree) *searcher {
	s := &searcher{t, map[string][]*tree.File{}, map[string][]*tree.File{}, map[searchKey]*Header{}}
	for _, f := range t.Files {
		for tail, more := f.Path, true; more; _, tail, more = strings.Cut(tail, "/") {
			s.bySuffix[tail] = append(s.bySuffix[tail], f)
		}
		for _, listing := range f.Listings {
			if name := listing.Rule.IncludeName(f); listing.Public && name != "" && !slices.Contains(s.prefixed[name], f) {
				s.prefixed[name] = append(s.prefixed[name], f)
			}
		}
	}
	return s
}

// find takes a header's name with its quotes or brackets.
func (s *searcher) find(from *tree.Dir, spelling string) *Header {
	key := searchKey{from, spelling}
	if s.results[key] == nil {
		s.results[key] = s.search(from, path.Clean(strings.Trim(spelling, `<>"`)), spelling[0] == '"')
	}
	return s.results[key]
}

func (s *searcher) search(from *tree.Dir, name string, quoted bool) *Header {
	h := &Header{Name: name}
	system := known.IsSystemHeader(name) && (!quoted || !known.IsObscureHeader(name) || s.bySuffix[name] == nil)
	if quoted {
		// Bazel puts the repository root on the search path of quoted includes.
		if h.File = s.tree.File(path.Join(from.Path, name)); h.File == nil && !system {
			h.File = s.tree.File(name)
		}
	}
	if s.override(from, h) || h.File != nil {
		return h
	}
	if h.System = system || from.Settings.IsSystemHeader(name); name == "omp.h" {
		h.Needs = known.OpenMP
	}
	for _, root := range slices.Backward(from.Settings.IncludeRoots) {
		if f := s.tree.File(path.Join(root, name)); f != nil && !h.System {
			h.File, h.Searched, h.Root = f, true, root
			return h
		}
	}
	if needs, also := known.ToolkitHeader(name); needs != 0 {
		return s.toolkitHeader(from, Header{Name: name, System: true}, needs, also)
	}
	if h.System {
		return h
	}
	if named := nearest(s.prefixed[name], from.Path); len(named) == 1 {
		h.File = named[0]
		return h
	}
	h.choose(s.inScope(from, name))
	return h
}

func (s *searcher) toolkitHeader(from *tree.Dir, h Header, needs known.Needs, also string) *Header {
	if also != "" {
		h = *s.search(from, also, false)
	}
	h.Needs |= needs
	return &h
}

func nearest(files []*tree.File, dir string) []*tree.File {
	return tree.Nearest(files, func(f *tree.File) string { return f.Path }, dir)
}

// Directories that projects put on the search path of everything beside them.
var usualRoots = []string{"include", "Include", "includes", "inc", "src", "common", "Common", "common/inc", "common/include"}

// inScope narrows the files of a name to those that the closest ancestor of the includer has, itself or in
// a usual root. Mere closeness does not count: a neighbouring project's private copy is no better a guess.
func (s *searcher) inScope(from *tree.Dir, name string) []*tree.File {
	all := s.bySuffix[name]
	for dir := from; dir != nil && len(all) > 1; dir = dir.Parent {
		var found []*tree.File
		if f := s.tree.File(path.Join(dir.Path, name)); f != nil {
			if found = append(found, f); dir == from {
				return found
			}
		}
		for _, root := range usualRoots {
			if f := s.tree.File(path.Join(dir.Path, root, name)); f != nil {
				found = append(found, f)
			}
		}
		if found != nil {
			return found
		}
	}
	return all
}

func (h *Header) choose(candidates []*tree.File) {
	if len(candidates) != 1 {
		h.Candidates = candidates
		return
	}
	h.File, h.Searched, h.Root = candidates[0], true, RootOf(candidates[0], h.Name)
}

// RootOf returns the directory from which name leads to f.
func RootOf(f *tree.File, name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(f.Path, name), "/")
}

// override applies gazelle:resolve. If the label's package has the header, its includes are followed too.
func (s *searcher) override(from *tree.Dir, h *Header) bool {
	names := []string{h.Name}
	if h.File != nil {
		names = append(names, h.File.Path)
	}
	for _, name := range names {
		for _, language := range []string{tree.Language, "cc"} {
			l, ok := resolve.FindRuleWithOverride(from.Config, resolve.ImportSpec{Lang: language, Imp: name}, language)
			if !ok {
				continue
			}
			h.Label = l
			if h.File == nil && l.Repo == "" {
				h.choose(slices.DeleteFunc(slices.Clone(nearest(s.bySuffix[h.Name], l.Pkg)), func(f *tree.File) bool {
					return f.Dir.Package.Path != l.Pkg
				}))
				h.Candidates = nil
			}
			return true
		}
	}
	return false
}
