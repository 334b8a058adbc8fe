package repo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/buildfile"
)

// Ownership says how much of an existing rule is Gazelle's to change.
type Ownership uint8

// The degrees of ownership.
const (
	// Generated rules are written afresh, or deleted.
	Generated Ownership = iota
	// HandWritten rules lose nothing. They gain the deps that they lack.
	HandWritten
	// Kept rules are never changed.
	Kept
)

// NameSuffixes are tried in turn when the name of a directory or a source is taken.
var NameSuffixes = []string{"", "_lib", "_bin", "_cc", "_cuda"}

// IsUsualName reports whether Gazelle may have named a rule after base.
func IsUsualName(name, base string) bool {
	suffix, ok := strings.CutPrefix(name, base)
	return ok && slices.Contains(NameSuffixes, suffix)
}

var anySuffix = regexp.MustCompile(`^(_textual|_headers?|_(sm|compute)_[0-9]+[af]?(_up)?)?(_lib|_bin|_cc|_cuda|_[0-9]+)?$`)

// IsOurs reports whether Gazelle is sure that it wrote the rule.
func (r *Rule) IsOurs() bool { return r.Ownership == Generated && !r.Unsure }

// Disown takes an Unsure rule for a hand-written one.
func (r *Rule) Disown() {
	r.Ownership, r.Unsure = HandWritten, false
	r.updateVouches()
}

// judge decides who wrote a rule whose lists of files are literal.
//
// Version 0.1.0 did not mark the names of most rules, and people write rules that look just like those. Such a
// rule is Unsure: it follows the sources only for as long as that takes nothing from it.
func (r *Rule) judge() {
	sharesFiles := slices.ContainsFunc(buildfile.FileAttrs, func(attr string) bool { return r.HasMarked(attr, "") })
	switch {
	case (r.IsMarked("name") || sharesFiles) && r.hasGeneratedName():
		r.Ownership = Generated
	case r.looksGenerated():
		r.Ownership, r.Unsure = Generated, true
	default:
		r.Ownership = HandWritten
	}
}

// hasGeneratedName is false of a rule that someone has renamed or copied, mark and all.
func (r *Rule) hasGeneratedName() bool {
	names := r.Values(buildfile.FileAttrs...)
	if len(names) == 0 || r.Kind == "filegroup" || r.Kind == "cuda_module" {
		return true
	}
	if IsProgram(r.Kind) && (len(names) > 1 || r.Attrs["linkshared"] != nil) {
		return false
	}
	return slices.ContainsFunc(append(names, ""), func(name string) bool {
		base := TargetName(stemOf(name))
		if name == "" {
			base = r.Dir.Name()
		}
		suffix, ok := strings.CutPrefix(r.Name, base)
		return ok && anySuffix.MatchString(suffix)
	})
}

func (r *Rule) looksGenerated() bool {
	for _, attr := range r.Syntax.AttrKeys() {
		byHand := len(r.Attrs[attr]) > 0 && !r.IsMarked(attr)
		if byHand && !slices.Contains([]string{"name", "srcs", "hdrs", "textual_hdrs", "deps", "visibility"}, attr) {
			return false
		}
	}
	var visibility []string
	if !strings.HasSuffix(r.Kind, "_test") && !r.Dir.BuildFile.HasDefaultVisibility() {
		visibility = []string{"//visibility:public"}
	}
	srcs := r.Attrs["srcs"]
	switch {
	case !slices.Equal(r.Attrs["visibility"], visibility) || slices.ContainsFunc(srcs, func(name string) bool { return RoleOf(name) < C }):
		return false
	case IsProgram(r.Kind):
		// Version 0.1.0 kept the .cu of x.cu.cc in the name.
		return len(srcs) == 1 && IsUsualName(r.Name, TargetName(strings.TrimSuffix(path.Base(srcs[0]), path.Ext(srcs[0]))))
	}
	spansDirs := r.Dir.Settings.Subtree != nil || r.Dir.updateOnly
	return strings.HasSuffix(r.Kind, "_library") && IsUsualName(r.Name, r.Dir.Name()) && len(r.Values(buildfile.FileAttrs...)) > 0 &&
		(spansDirs || !slices.ContainsFunc(r.Files, func(f *File) bool { return f.Dir != r.Dir }))
}

// IsGone reports whether a file that the rule lists is certain not to exist, and not to be generated.
func (r *Rule) IsGone(name string) bool {
	d := r.Dir
	if buildfile.IsLabel(name) || path.Ext(name) == "" || d.Holds(name) || d.named[name] != nil || d.MayDeclare(name) || d.IsOnDisk(name) {
		return false
	}
	return r.IsOurs() || !d.HasUnknownOutputs()
}

// MayLoseGoneFiles is false of an Unsure rule that shows too little of Gazelle's hand, such as a lone test.
func (r *Rule) MayLoseGoneFiles() bool {
	return slices.ContainsFunc(r.Dir.Rules, func(other *Rule) bool { return other.Unsure && other.Attrs["visibility"] != nil })
}
