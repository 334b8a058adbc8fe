package tree

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/calls"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
)

var templateName = regexp.MustCompile(`\.(cu|in|tpl|tmpl|template|jinja|j2)$`)

// declareFiles adds the files that the walk does not show: what the rule generates, and its headers that are excluded.
func (r *Rule) declareFiles() {
	d := r.Dir
	if r.Kind == "cuda_instances" && r.Name != "" {
		r.generate(r.Name, CUDA, "template").Instances = true
	}
	for _, name := range r.Values("outs", "out") {
		role := Other
		if RoleOf(name) == CUDA {
			role = CUDA
		}
		if f := r.generate(strings.TrimPrefix(name, ":"), role, "srcs"); r.Syntax != nil && !slices.Contains(d.GenFiles, name) {
			f.Withheld = "is excluded, or not named in the BUILD file"
		}
	}
	for _, name := range r.Values("hdrs", "textual_hdrs") {
		if !r.Ours && !d.Holds(name) && d.IsOnDisk(name) {
			r.generate(name, Other, "")
		}
	}
	if r.Kind == "cuda_nvrtc_source" || r.Kind == "cuda_module" && r.Attrs["embed"] != nil {
		r.generate(r.Name+".h", Other, "")
		r.Attrs["hdrs"], r.Ours = []string{r.Name + ".h"}, false
	}
	if r.IsProto() {
		r.declareProtoHeaders()
	}
}

// generate adds a file that is not read, except through the one template among an attribute's files.
func (r *Rule) generate(name string, role Role, inputs string) *File {
	f := r.Dir.add(name, role)
	if f == nil {
		return &File{} // one of that name is checked in, and is what Gazelle knows
	}
	if f.Generated = true; r.Syntax == nil {
		f.Withheld = "a macro generates"
	}
	templates := graph.Filter(r.filesOf(inputs, 0), func(in *File) bool {
		return role == CUDA && !in.Generated && (inputs == "template" || templateName.MatchString(in.Path))
	})
	if len(templates) == 1 {
		f.Template = templates[0]
	}
	return f
}

// declareProtoHeaders gives a cc_proto_library the headers that it generates, as if it listed them.
func (r *Rule) declareProtoHeaders() {
	attr, suffix := "deps", ".pb.h"
	if r.Kind == "cc_grpc_library" {
		attr, suffix = "srcs", ".grpc.pb.h"
	}
	for _, protos := range r.Dir.rulesAt(r.Attrs[attr]) {
		for _, src := range protos.Attrs["srcs"] {
			l, ok := protos.Dir.Label(src)
			if stem, isProto := strings.CutSuffix(l.Name, ".proto"); ok && isProto && l.Pkg == protos.Dir.Path {
				protos.generate(stem+suffix, Other, "")
				r.Attrs["hdrs"] = append(r.Attrs["hdrs"], "//"+l.Pkg+":"+stem+suffix)
			}
		}
	}
}

func (r *Rule) filesOf(attr string, depth int) (files []*File) {
	for _, value := range r.Attrs[attr] {
		files = append(files, r.Dir.filesAt(value, depth)...)
	}
	return files
}

// filesAt returns the files that a value of srcs stands for: itself, or those of a filegroup or a genrule.
func (d *Dir) filesAt(text string, depth int) []*File {
	const maxDepth = 16 // filegroups may name each other, which Bazel reports
	l, ok := d.Label(text)
	if f := d.tree.files[path.Join(l.Pkg, l.Name)]; ok && f != nil {
		return []*File{f}
	}
	switch r := d.RuleAt(text); {
	case r == nil || depth == maxDepth:
		return nil
	case r.Kind == "filegroup":
		return r.filesOf("srcs", depth+1)
	default:
		return slices.Concat(r.filesOf("outs", depth+1), r.filesOf("out", depth+1), r.filesOf("actual", depth+1))
	}
}

// listFiles reduces a rule to what it says of each of its files.
func (r *Rule) listFiles() {
	r.Deps = r.Dir.rulesAt(r.DepLabels())
	if r.Pins = r.Kind == "alias" && r.Name != "" && !r.Macro; !r.Compiles() && !r.Ours || r.isCC() && !r.Frozen {
		return
	}
	// Gazelle lists files by name, and its own filegroups with the mark. It has nothing to say of a file that it cannot read.
	r.Ours = r.Ours && !slices.ContainsFunc(r.Values(buildfile.FileAttrs...), func(value string) bool {
		byHand := r.Dir.RuleAt(value) != nil && !slices.Contains(graph.Flat(buildfile.FileAttrs, r.Marked), value)
		return slices.ContainsFunc(r.Dir.filesAt(value, 0), func(f *File) bool { return byHand && !f.Instances || f.Refused != nil })
	})
	r.Pins = !r.Ours && r.Kind != "filegroup"
	r.Partial = !slices.Contains(Kinds, r.Kind) && r.Kind != "cuda_objects" && !r.IsProto()
	macros := append(DefinesIn(r.Values("copts", "host_copts")), r.Values("defines", "local_defines")...)
	vouches := r.vouches()
	for _, attr := range buildfile.FileAttrs {
		var kept []string
		if r.Ours {
			kept = buildfile.Kept(r.Syntax, attr)
		}
		for _, value := range r.Attrs[attr] {
			files := r.Dir.filesAt(value, 0)
			r.Files, r.Partial = append(r.Files, files...), r.Partial || files == nil && !r.IsProto()
			for _, f := range files {
				chosen := !r.Ours || slices.Contains(kept, value)
				f.Macros, f.Exported = append(f.Macros, macros...), append(f.Exported, r.Attrs["defines"]...)
				f.Vouched = f.Vouched || vouches || r.Ours && chosen
				r.list(f, attr != "srcs", chosen)
			}
		}
	}
}

// DefinesIn returns the values of the -D options.
func DefinesIn(flags []string) (defines []string) {
	for _, flag := range flags {
		if define, ok := strings.CutPrefix(flag, "-D"); ok {
			defines = append(defines, define)
		}
	}
	return defines
}

func (r *Rule) list(f *File, public, chosen bool) {
	if f.rules = append(f.rules, r); r.Pins {
		f.Pins = append(f.Pins, Pin{r, public})
	} else if r.Ours {
		f.Tracked = r
	}
	switch {
	case public:
		f.AsHeader = f.AsHeader || chosen
		r.nameHeader(f)
	case r.Kind != "filegroup":
		r.Partial = r.Partial || f.IsUnread()
		f.AsCUDA = f.AsCUDA || strings.Contains(r.Kind, "cuda_")
		f.AsModule = f.AsModule || chosen && r.Kind == "cuda_module"
		f.AsObject = f.AsObject || chosen && r.Kind != "cuda_module"
		if IsProgram(r.Kind) {
			f.Program = r.Kind[strings.LastIndex(r.Kind, "_")+1:]
		}
	}
}

func (r *Rule) nameHeader(f *File) {
	strip, prefix := r.Value("strip_include_prefix"), r.Value("include_prefix")
	if strip+prefix == "" || r.Syntax != nil && buildfile.IsMarked(r.Syntax, "strip_include_prefix") {
		return
	}
	root, absolute := strings.CutPrefix(strip, "/")
	if !absolute {
		root = path.Join(r.Dir.Path, strip)
	}
	f.IncludeNames = graph.Unique(f.IncludeNames, []string{path.Join(prefix, strings.TrimPrefix(f.Path, path.Clean(root)+"/"))})
}

func (r *Rule) vouches() bool {
	outside := len(r.Attrs["linkopts"]) > 0 || slices.ContainsFunc(r.DepLabels(), func(dep string) bool {
		return strings.HasPrefix(dep, "@") && !known.IsToolkitLabel(dep)
	})
	return !r.IsBlocked() && (!r.Ours || outside)
}

// LinkedAmong returns those of the files that define a name which f's rules have today, themselves or in the nearest of their deps.
func (f *File) LinkedAmong(files []*File, name string) (linked []*File) {
	chosen := graph.Flat(f.rules, func(r *Rule) []*Rule {
		if r.Ours && slices.Contains(buildfile.UndecidedIn(r.Syntax), name) { // so what Gazelle gave it was for other reasons
			return r.Dir.rulesAt(buildfile.Kept(r.Syntax, "deps"))
		}
		return []*Rule{r}
	})
	graph.Reaches(chosen, func(r *Rule) []*Rule { return r.Deps }, func(r *Rule) bool {
		linked = graph.Filter(files, func(other *File) bool { return slices.Contains(other.rules, r) })
		return linked != nil
	})
	return linked
}

var (
	// A macro of another repository with such a name may compile what it is given, or the source that it is named after.
	compilingKind = regexp.MustCompile(`cc_|cuda|gpu|kernel`)
	// These do not compile a header that they list.
	copyingKind = regexp.MustCompile(`^(genrule|sh_|py_|pkg_)`)
)

// claimFiles notes what a call does to files, beyond listing them in a rule: it keeps new packages away from
// every file that it names, and Gazelle's rules away from those that it may compile.
func (r *Rule) claimFiles() {
	d, mayCompile := r.Dir, compilingKind.MatchString(r.Kind)
	for attr, values := range r.Attrs {
		listsFiles := slices.Contains(buildfile.FileAttrs, attr) || attr == "src" || attr == ""
		if attr == "name" || attr == "tags" || listsFiles && r.isCC() && !r.Frozen {
			continue
		} else if r.Ours && listsFiles {
			values = buildfile.Kept(r.Syntax, attr)
		}
		for _, value := range values {
			unknown := strings.Contains(value, calls.Unknown) && !buildfile.IsLabel(value)
			if unknown && listsFiles && mayCompile && d.Opaque == nil {
				d.Opaque = &calls.Failure{Macro: "the call of " + r.Kind, Err: errors.New("another repository decides its " + attr)}
			}
			d.enclose(value)
			for _, f := range d.filesAt(value, 0) {
				if r.mayOwn(attr, listsFiles, f) {
					r.claim(f)
				}
			}
		}
	}
	if mayCompile && !r.Macro && !plainKind.MatchString(r.Kind) && r.Values("srcs", "src") == nil {
		for _, name := range d.RegularFiles {
			if stemOf(name) == r.Name {
				r.claim(d.Child(name))
			}
		}
	}
}

func (r *Rule) mayOwn(attr string, listsFiles bool, f *File) bool {
	switch {
	case slices.Contains(strings.Split(f.Dir.Path, "/"), "testdata"):
		return true
	case slices.Contains([]string{"filegroup", "exports_files", "alias"}, r.Kind) || attr == "outs" || attr == "out":
		return false
	}
	return f.IsSource() || listsFiles && !r.Macro && !copyingKind.MatchString(r.Kind)
}

// claim takes no file from a rule on a suspicion.
func (r *Rule) claim(f *File) {
	if f.rules == nil && f.Role != Other {
		f.Withheld = fmt.Sprintf("a call of %s in //%s may own", r.Kind, r.Dir.Path)
	}
}

// enclose keeps BUILD files out of the directories between a package and a file of it.
func (d *Dir) enclose(text string) {
	l, ok := d.Label(text)
	pkg := d.tree.dirs[l.Pkg]
	if !ok || pkg == nil || !strings.Contains(l.Name, "/") || d.tree.dirs[path.Join(l.Pkg, l.Name)] != nil || !pkg.Holds(l.Name) && !pkg.IsOnDisk(l.Name) {
		return
	}
	for sub := Parent(l.Name); sub != ""; sub = Parent(sub) {
		if between := d.tree.dirs[path.Join(l.Pkg, sub)]; between != nil {
			between.enclosed = true
		}
	}
}

// ByScope is why the files under "cuda_scope listed" are withheld.
const ByScope = "no rule lists"

func (f *File) withhold() {
	switch pkg := f.Dir.Package; {
	case f.Withheld != "":
	case f.IsUnbuilt():
		f.Withheld = "cuda_unbuilt names"
	case pkg.Frozen:
		f.Withheld = fmt.Sprintf("no rule offers, and Gazelle may not write one in //%s", pkg.Path)
	case pkg.Opaque != nil && f.Tracked == nil:
		f.Withheld = fmt.Sprintf("%s in //%s may own", pkg.Opaque.Macro, pkg.Path)
	case f.Dir.Settings.Scope == "listed":
		f.Withheld = ByScope
	}
}
