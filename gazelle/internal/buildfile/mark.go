// Package buildfile reads and writes single attributes of the rules in a BUILD file.
//
// Gazelle's merger either overwrites an attribute or never updates it. That does not suit copts, tags or rdc, which
// both people and Gazelle set. So a value that Gazelle wrote to such an attribute carries the comment "# generated",
// as does the name of a rule that it wrote, and only those are removed.
package buildfile

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// FileAttrs are the attributes that list a rule's files.
var FileAttrs = []string{"srcs", "hdrs", "textual_hdrs"}

// The marks.
const (
	Mark = "# generated"
	// KeptMark is for a dep in another language's rule, which that language would otherwise remove.
	KeptMark = "# keep: generated"
)

// IsMark reports whether Gazelle wrote a comment.
func IsMark(c build.Comment) bool {
	return c.Token == Mark || c.Token == KeptMark || strings.HasPrefix(c.Token, Mark+":")
}

func marked(e build.Expr) bool { return slices.ContainsFunc(e.Comment().Suffix, IsMark) }

const undecidedLead = "; undecided: "

// ManualTag returns the tag of a rule that lacks something. Its mark also names what the rule uses and several sources
// define, so that the next run takes no dep for a choice among them.
func ManualTag(need string, undecided []string) Value {
	return Value{"manual", Mark + ": needs " + need + graph.If(undecided != nil, undecidedLead+strings.Join(undecided, " "), "")}
}

// UndecidedIn returns those names.
func UndecidedIn(r *rule.Rule) (names []string) {
	list, _ := literalPart(r.Attr("tags"))
	for _, tag := range graph.Filter(list.List, marked) {
		_, text, _ := strings.Cut(tag.Comment().Suffix[0].Token, undecidedLead)
		names = append(names, strings.Fields(text)...)
	}
	return names
}

// IsMarked reports whether Gazelle wrote an attribute that has one value.
func IsMarked(r *rule.Rule, attr string) bool {
	return r.Attr(attr) != nil && (slices.ContainsFunc(r.AttrComments(attr).Suffix, IsMark) || marked(r.Attr(attr)))
}

// Marked returns the values that Gazelle wrote into a list.
func Marked(r *rule.Rule, attr string) []string { return items(r, attr, marked) }

// Kept returns the values of a list that have # keep.
func Kept(r *rule.Rule, attr string) []string { return items(r, attr, rule.ShouldKeep) }

func items(r *rule.Rule, attr string, wanted func(build.Expr) bool) (texts []string) {
	list, _ := literalPart(r.Attr(attr))
	for _, e := range list.List {
		if s, ok := e.(*build.StringExpr); ok && wanted(s) {
			texts = append(texts, s.Value)
		}
	}
	return texts
}

// Literals returns every string that is written in an expression, which may be nil.
func Literals(value build.Expr) (texts []string) {
	build.Walk(value, func(e build.Expr, _ []build.Expr) {
		if s, ok := e.(*build.StringExpr); ok {
			texts = append(texts, s.Value)
		}
	})
	return texts
}

// IsKept reports whether a whole attribute has # keep.
func IsKept(r *rule.Rule, attr string) bool {
	value := r.Attr(attr)
	return value != nil && (rule.ShouldKeep(value) || rule.ShouldKeep(&build.CommentBlock{Comments: *r.AttrComments(attr)}))
}

// IsPlainList reports whether an attribute is absent, or is a list of literal strings without # keep.
func IsPlainList(r *rule.Rule, attr string) bool {
	list, isList := r.Attr(attr).(*build.ListExpr)
	return r.Attr(attr) == nil || isList && !IsKept(r, attr) && len(list.List) == len(r.AttrStrings(attr))
}

// IsLabel tells a label from a file name.
func IsLabel(value string) bool {
	return strings.HasPrefix(value, ":") || strings.HasPrefix(value, "//") || strings.HasPrefix(value, "@")
}
