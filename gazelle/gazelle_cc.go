package gazelle

import (
	"path"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/resolve"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/known"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/plan"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/tree"
)

// ccLanguage is gazelle_cc's name, and its key in a configuration.
const ccLanguage = "cc"

func hasGazelleCC(c *config.Config) bool {
	return c.Exts[ccLanguage] != nil && (len(c.Langs) == 0 || slices.Contains(c.Langs, ccLanguage))
}

// CrossResolve answers gazelle_cc when it meets a CUDA library's header, or the toolkit's.
func (l *cudaLanguage) CrossResolve(_ *config.Config, _ *resolve.RuleIndex, spec resolve.ImportSpec, lang string) []resolve.FindResult {
	if lang != ccLanguage || spec.Lang != ccLanguage || l.plan == nil {
		return nil
	}
	found := l.plan.Offering(spec.Imp)
	if needs, _ := known.ToolkitHeader(spec.Imp); found == "" && needs != 0 {
		targets := needs.Targets(false)
		found = "@cuda//:" + targets[len(targets)-1]
	}
	if dep, err := label.Parse(found); found != "" && err == nil {
		return []resolve.FindResult{{Label: dep}}
	}
	return nil
}

// foreignRules holds the cc_* rules that list each file, once gazelle_cc has written them.
type foreignRules map[*tree.File][]foreignRule

type foreignRule struct {
	*rule.Rule
	dir      *tree.Dir
	editable bool
}

func (l *cudaLanguage) indexForeignRules() foreignRules {
	index := foreignRules{}
	if l.tree == nil || !l.tree.BesideCC {
		return index
	}
	for _, dir := range l.tree.Dirs {
		file, pkg := dir.BuildFile, l.packages[dir.Path]
		if pkg != nil {
			file = pkg.file
		}
		if file == nil {
			continue
		}
		for _, r := range file.Rules {
			if !strings.HasPrefix(dir.Kind(r), "cc_") {
				continue
			}
			editable := pkg != nil && !r.ShouldKeep()
			if editable && !l.takeFiles(dir, r) {
				r.Delete()
				continue
			}
			for _, attr := range tree.FileAttrs {
				l.tree.EachListed(dir, file, r.Attr(attr), func(f *tree.File, _ *build.StringExpr) {
					index[f] = append(index[f], foreignRule{r, dir, editable})
				})
			}
		}
	}
	return index
}

// takeFiles removes from a rule of gazelle_cc's the files that are ours. It reports false if it took the last.
func (l *cudaLanguage) takeFiles(dir *tree.Dir, r *rule.Rule) bool {
	hasFiles := func() bool { return r.Attr("srcs") != nil || r.Attr("hdrs") != nil }
	had := hasFiles()
	for _, attr := range []string{"srcs", "hdrs"} {
		buildfile.SetList(r, attr, buildfile.List{Stale: func(name string) bool {
			f := l.tree.File(path.Join(dir.Path, name))
			return f != nil && l.plan.TakesFromCC(f)
		}})
	}
	return hasFiles() || !had
}

func (index foreignRules) label(f *tree.File) string {
	for _, r := range index[f] {
		if !tree.IsProgram(r.dir.Kind(r.Rule)) {
			return label.New("", r.dir.Path, r.Name()).String()
		}
	}
	return ""
}

// rulesOf returns the rules that a foreign target stands for and that may be edited.
func (index foreignRules) rulesOf(t *plan.Target) []*rule.Rule {
	var rules []*rule.Rule
	if !t.Foreign {
		return nil
	}
	for _, f := range t.Files() {
		for _, r := range index[f] {
			if r.editable && !slices.Contains(rules, r.Rule) {
				rules = append(rules, r.Rule)
			}
		}
	}
	return rules
}
