// Package buildfile reads what BUILD files say, and drafts the rules that Gazelle merges into them.
//
// By default Gazelle's merger either overwrites an attribute or never updates it. That does not suit copts, tags
// or rdc, which both people and Gazelle set. So a value that Gazelle wrote to such an attribute carries the
// comment "# generated", as does the name of a rule that it wrote, and the merger is told to remove only those.
package buildfile

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Kinds are the kinds of rule that the language writes.
var Kinds = []string{
	"cuda_library", "cuda_binary", "cuda_test", "cuda_module", "cc_library", "cc_binary", "cc_test", "filegroup",
}

// FileAttrs are the attributes that list a rule's files.
var FileAttrs = []string{"srcs", "hdrs", "textual_hdrs"}

// OtherAttrs are the rest of the attributes that the language writes.
var OtherAttrs = []string{
	"alwayslink", "copts", "data", "defines", "deps", "host_copts", "includes", "linkopts", "linkshared", "local_defines",
	"rdc", "strip_include_prefix", "supported_archs", "tags", "visibility",
}

// The marks.
const (
	Mark = "# generated"
	// KeptMark is for a dep in another language's rule, which that language would otherwise remove.
	KeptMark = "# keep: generated"
)

func isMark(c build.Comment) bool {
	return c.Token == Mark || c.Token == KeptMark || strings.HasPrefix(c.Token, Mark+":")
}

func marked(comments *build.Comments) bool {
	return comments != nil && slices.ContainsFunc(comments.Suffix, isMark)
}

// IsMarked reports whether Gazelle wrote an attribute that has one value.
func IsMarked(r *rule.Rule, attr string) bool {
	return r.Attr(attr) != nil && (marked(r.AttrComments(attr)) || marked(r.Attr(attr).Comment()))
}

// HasMarkedValue reports whether Gazelle wrote a value into a list. If text is "", any value counts.
func HasMarkedValue(r *rule.Rule, attr, text string) bool {
	list, _ := literalPart(r.Attr(attr))
	return slices.ContainsFunc(list.List, func(e build.Expr) bool {
		s, ok := e.(*build.StringExpr)
		return ok && marked(s.Comment()) && (text == "" || s.Value == text)
	})
}

// KeptValues returns the strings of a list that have # keep.
func KeptValues(r *rule.Rule, attr string) []string {
	var kept []string
	list, _ := literalPart(r.Attr(attr))
	for _, e := range list.List {
		if s, ok := e.(*build.StringExpr); ok && rule.ShouldKeep(s) {
			kept = append(kept, s.Value)
		}
	}
	return kept
}

func isKept(r *rule.Rule, attr string) bool {
	value := r.Attr(attr)
	return value != nil && (rule.ShouldKeep(value) || rule.ShouldKeep(&build.CommentBlock{Comments: *r.AttrComments(attr)}))
}

// IsEditableList reports whether an attribute is absent, or is a list of literal strings without # keep.
func IsEditableList(r *rule.Rule, attr string) bool {
	list, isList := r.Attr(attr).(*build.ListExpr)
	return r.Attr(attr) == nil || isList && !isKept(r, attr) && len(list.List) == len(r.AttrStrings(attr))
}

// IsLabel tells a label from a file name.
func IsLabel(value string) bool {
	return strings.HasPrefix(value, ":") || strings.HasPrefix(value, "//") || strings.HasPrefix(value, "@")
}
