package includes

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// Header is where an #include leads. If none of File, Label and System is set, the header is missing,
// or is ambiguous between Candidates.
type Header struct {
	From   *tree.Dir
	Name   string
	Quoted bool
	File   *tree.File
	// Searched is true if the compiler finds File only with Root on its search path.
	Searched bool
	Root     string
	// Label comes from gazelle:resolve or a well-known module.
	Label label.Label
	// Module is the well-known module that has the header, whether or not the repository depends on it.
	Module *known.Module
	// Expected is true of the header of a .proto file, for which gazelle_cc is about to write a rule.
	Expected   bool
	System     bool // or the toolkit's
	Needs      known.Needs
	Candidates []*tree.File
}

// Found reports whether the header can be included.
func (h *Header) Found() bool { return h.File != nil || h.System || h.Label != label.NoLabel }

type searchKey struct {
	from      *tree.Dir
	spelling  string
	generated bool // the includer is, and so does not lie beside the files of its directory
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
		for _, name := range f.IncludeNames {
			s.prefixed[name] = append(s.prefixed[name], f)
		}
	}
	return s
}

// find takes a header's name with its quotes or brackets.
func (s *searcher) find(key searchKey) *Header {
	if s.results[key] == nil {
		h := s.search(key.from, path.Clean(strings.Trim(key.spelling, `<>"`)), key.spelling[0] == '"')
		if s.results[key] = h; key.generated && h.File != nil && !h.File.Generated && !h.Searched && h.File.Path != h.Name {
			h.Searched, h.Root = true, key.from.Path
		}
	}
	return s.results[key]
}

func (s *searcher) search(from *tree.Dir, name string, quoted bool) *Header {
	h := &Header{From: from, Name: name, Quoted: quoted}
	system := known.IsSystemHeader(name) && (!quoted || !known.IsObscureHeader(name) || s.bySuffix[name] == nil)
	if quoted {
		// Bazel puts the repository root on the search path of quoted includes.
		if h.File = from.Child(name); h.File == nil && !system {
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
		if h.System = true; also != "" {
			h = s.search(from, also, false)
		}
		h.Needs |= needs
	}
	if h.System {
		return h
	}
	if named := tree.Nearest(s.prefixed[name], from.Path); len(named) == 1 {
		h.File = named[0]
		return h
	}
	candidates := graph.Prefer(s.inScope(from, name), func(f *tree.File) bool { return !f.IsUnbuilt() })
	if h.choose(candidates); len(candidates) == 0 {
		s.searchOutside(from, h)
	}
	return h
}

func (s *searcher) searchOutside(from *tree.Dir, h *Header) {
	if stem, isProto := strings.CutSuffix(h.Name, ".pb.h"); isProto {
		h.Expected = from.BesideCC && s.bySuffix[strings.TrimSuffix(stem, ".grpc")+".proto"] != nil
	}
	if h.Module = known.ModuleOf(h.Name); h.Module != nil {
		h.Label = h.Module.Label(h.Name, from.Config.ModuleToApparentName)
	}
}

// Directories that projects put on the search path of everything beside them.
var usualRoots = []string{"include", "Include", "includes", "inc", "src", "common", "Common", "common/inc", "common/include"}

// inScope narrows the files of a name to those that the closest ancestor of the includer has, itself or in
// a usual root. Mere closeness does not count: a neighbouring project's private copy is no better a guess.
func (s *searcher) inScope(from *tree.Dir, name string) []*tree.File {
	all := s.bySuffix[name]
	for dir := from; dir != nil && len(all) > 1; dir = dir.Parent {
		var found []*tree.File
		if f := dir.Child(name); f != nil {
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
		for _, language := range []string{tree.Language, tree.CCLanguage} {
			l, ok := resolve.FindRuleWithOverride(from.Config, resolve.ImportSpec{Lang: language, Imp: name}, language)
			if !ok {
				continue
			}
			h.Label = l
			if h.File == nil && l.Repo == "" {
				h.choose(slices.DeleteFunc(slices.Clone(tree.Nearest(s.bySuffix[h.Name], l.Pkg)), func(f *tree.File) bool {
					return f.Dir.Package.Path != l.Pkg
				}))
				h.Candidates = nil
			}
			return true
		}
	}
	return false
}
