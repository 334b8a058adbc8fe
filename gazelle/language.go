// Package gazelle is a Gazelle language that writes BUILD files for CUDA, and for the C and C++ beside it.
// docs/gazelle.md is its manual.
//
// Rules cannot be decided one directory at a time, so the whole repository goes through the stages of makePlan once.
// Each is a package in internal/, and none changes its input. This is the way of a source, ops/scale.cu:
//
//	tree       finds it in Gazelle's walk, has scan read it, and sees that no rule of the user's pins it
//	includes   follows its #if and #include lines, and so comes to util/math.cuh
//	symbols    sees that it is CUDA, has no main, and calls a device function of util/math.cu: both need rdc
//	group      puts it into the cuda_library of its directory, and would merge libraries that need each other
//	resolve    works out what that library wants: the library of util/, the toolkit's, a search path and flags
//	reconcile  names it //ops or finds the rule that it had, checks that //util is visible, and gives the edits
//	report     says what will not build and what could not be written, under the final names
//
// The rest of this package is Gazelle's hooks. GenerateRules writes each package's rules with their files. The other
// attributes wait for Resolve, when the index has what other languages know.
package gazelle

import (
	"cmp"
	"context"
	"log"
	"maps"
	"os"
	"path"
	"runtime/debug"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/repo"
	index "github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/group"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/includes"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/reconcile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/report"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/resolve"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/symbols"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

func makePlan(root *config.Config, rootFile *rule.File) (*reconcile.Plan, error) {
	// Most of what a run allocates stays in use, so collecting as often as usual would find little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	t, err := tree.Load(root, rootFile)
	if err != nil {
		return nil, err
	}
	graph := includes.Follow(t, nil)
	promoted := symbols.Promoted(graph)
	if len(promoted) > 0 { // C++ that proves to be CUDA sees other macros
		graph = includes.Follow(t, promoted)
	}
	groups := group.Make(symbols.Analyse(graph, promoted))
	return reconcile.Make(groups, resolve.All(groups)), nil
}

// NewLanguage returns the language, for the languages attribute of gazelle_binary.
func NewLanguage() language.Language {
	return &cudaLanguage{cc: reconcile.CC{}, dirs: map[*config.Config]*tree.Dir{}}
}

type cudaLanguage struct {
	language.BaseLang
	language.BaseLifecycleManager

	root     *config.Config
	rootFile *rule.File
	writer   *reconcile.Writer
	cc       reconcile.CC
	dirs     map[*config.Config]*tree.Dir // that gazelle_cc may ask about
	resolves bool                         // Gazelle is going to call Resolve
	run      *report.Run
}

// Gazelle lets only one language have a kind, and cc_library may be gazelle_cc's. So the language has this kind
// too, and makes another its alias in the packages where that is its own. No BUILD file shows it.
const plainKind = "cuda_plain_rule"

func (*cudaLanguage) Name() string { return tree.Language }

func (*cudaLanguage) KnownDirectives() []string {
	return append(tree.DirectiveNames(), "cuda_compile_commands") // which has an error of its own
}

// Kinds has the merger leave every attribute alone: the writer has edited the rules in place.
func (*cudaLanguage) Kinds() map[string]rule.KindInfo {
	kinds := map[string]rule.KindInfo{plainKind: {}}
	for _, kind := range tree.CUDAKinds {
		kinds[kind] = rule.KindInfo{}
	}
	return kinds
}

func (l *cudaLanguage) Configure(c *config.Config, rel string, f *rule.File) {
	// Gazelle shares this map between directories, and GenerateRules adds to it for one.
	aliases := map[string]string{}
	maps.Copy(aliases, c.AliasMap)
	if c.AliasMap = aliases; rel == "" {
		l.root, l.rootFile = c, f
	}
}

func (l *cudaLanguage) GenerateRules(args language.GenerateArgs) (result language.GenerateResult) {
	if l.writer == nil { // only now has every language configured the root
		plan, err := makePlan(l.root, l.rootFile)
		if err != nil {
			log.Fatal(err) //nolint:forbidigo // Gazelle gives a language no way to return an error.
		}
		l.writer = reconcile.NewWriter(plan)
	}
	dir := l.writer.Dir(args.Rel)
	if dir.BesideCC {
		result.Empty, l.dirs[args.Config] = l.cc.Visit(dir, args), dir
	}
	created, existing := l.writer.WriteFiles(dir, args.Config)
	result.Gen = created
	for _, r := range created {
		if !slices.Contains(tree.CUDAKinds, r.Kind()) {
			args.Config.AliasMap[dir.MappedKind(r.Kind())] = plainKind
		}
	}
	if existing != nil && created == nil && !l.resolves {
		// Gazelle calls Resolve only for a generated rule. This one merges into one that exists, and changes nothing.
		result.Gen, args.Config.AliasMap[dir.MappedKind(existing.Kind())] = []*rule.Rule{rule.NewRule(plainKind, existing.Name())}, plainKind
	}
	result.Imports, l.resolves = make([]any, len(result.Gen)), l.resolves || result.Gen != nil
	return result
}

// Imports indexes nothing, since CrossResolve answers from the plan. It is how a new BUILD file comes to be known.
func (l *cudaLanguage) Imports(_ *config.Config, _ *rule.Rule, f *rule.File) []index.ImportSpec {
	if l.writer != nil && l.cc[l.writer.Dir(f.Pkg)] != nil {
		l.cc[l.writer.Dir(f.Pkg)].File = f
	}
	return nil
}

func (l *cudaLanguage) DoneGeneratingRules() {
	if l.writer == nil {
		return
	}
	if l.cc.Complete(l.writer.Plan); !l.resolves {
		l.finish(l.cc)
	}
}

func (l *cudaLanguage) Resolve(c *config.Config, ix *index.RuleIndex, _ *repo.RemoteCache, _ *rule.Rule, _ any, _ label.Label) {
	if l.run == nil && l.writer != nil {
		l.finish(&gazelleIndex{l.cc, c, ix})
	}
}

func (l *cudaLanguage) finish(ix reconcile.Index) {
	blockers := l.writer.Blockers(ix)
	l.writer.WriteAttributes(ix, blockers)
	l.run = &report.Run{Writer: l.writer, Index: ix, Blockers: blockers}
}

// AfterResolvingDeps only reports, because Gazelle may have written the files by now.
func (l *cudaLanguage) AfterResolvingDeps(context.Context) {
	if l.run != nil {
		for _, message := range report.Messages(*l.run) {
			log.Print(message)
		}
	}
}

// CrossResolve answers another language that meets a CUDA library's header, or the toolkit's.
func (l *cudaLanguage) CrossResolve(c *config.Config, _ *index.RuleIndex, spec index.ImportSpec, lang string) []index.FindResult {
	if lang == tree.Language || spec.Lang != tree.CCLanguage || l.writer == nil {
		return nil
	}
	text := l.writer.Offer(path.Clean(spec.Imp))
	if pkg := l.cc[l.dirs[c]]; pkg != nil && lang == tree.CCLanguage {
		text = pkg.Offers[path.Clean(spec.Imp)]
	}
	dep, err := label.Parse(text)
	if err != nil {
		return nil
	} else if dep.Repo == "" {
		dep.Repo = c.RepoName
	}
	return []index.FindResult{{Label: dep}}
}

// gazelleIndex asks Gazelle's index before it looks at gazelle_cc's rules.
type gazelleIndex struct {
	reconcile.CC
	config *config.Config
	rules  *index.RuleIndex
}

func (x *gazelleIndex) Header(h *includes.Header) string {
	if h.Candidates != nil {
		return ""
	}
	return cmp.Or(x.find(path.Join(h.From.Path, h.Name)), x.find(h.Name))
}

func (x *gazelleIndex) Library(f *tree.File) string { return cmp.Or(x.find(f.Path), x.CC.Library(f)) }

// find returns the one rule that another language has indexed for a C++ header, or "".
func (x *gazelleIndex) find(name string) string {
	spec := index.ImportSpec{Lang: tree.CCLanguage, Imp: name}
	found := x.rules.FindRulesByImport(spec, tree.CCLanguage)
	if len(found) == 0 {
		found = x.rules.FindRulesByImportWithConfig(x.config, spec, tree.Language)
	}
	if len(found) != 1 {
		return ""
	} else if found[0].Label.Repo == x.config.RepoName {
		found[0].Label.Repo = ""
	}
	return found[0].Label.String()
}
