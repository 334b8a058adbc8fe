package buildfile

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Attribute is the wanted state of one attribute. Whatever has # keep stays as it is.
type Attribute interface {
	// Apply reports whether it changed the rule.
	Apply(r *rule.Rule, name string) bool
}

// Flag is True with the mark, or absent. A value that was set by hand stays.
type Flag bool

// Text is a string with the mark, or absent if it is empty. A value that was set by hand stays.
type Text string

// Apply implements Attribute.
func (f Flag) Apply(r *rule.Rule, name string) bool {
	return setScalar(r, name, &build.Ident{Name: "True"}, bool(f))
}

// Apply implements Attribute.
func (t Text) Apply(r *rule.Rule, name string) bool {
	return setScalar(r, name, &build.StringExpr{Value: string(t)}, t != "")
}

func setScalar(r *rule.Rule, name string, value build.Expr, wanted bool) bool {
	old := r.Attr(name)
	same := old != nil && wanted && slices.Equal(Literals(old), Literals(value))
	if same || old == nil && !wanted || old != nil && (!IsMarked(r, name) || IsKept(r, name)) {
		return false
	}
	if r.DelAttr(name); wanted {
		value.Comment().Suffix = []build.Comment{{Token: Mark}}
		r.SetAttr(name, value)
	}
	return true
}

// Value is a string that a list should hold.
type Value struct {
	Text string
	Mark string // "" in a list that is Gazelle's unless kept
}

// Values gives each text the same mark.
func Values(mark string, texts ...string) (all []Value) {
	for _, text := range texts {
		all = append(all, Value{text, mark})
	}
	return all
}

// List is a list of strings. In a sum such as ["a"] + select(...) it is the literal part, which is added if need be.
type List struct {
	Want []Value
	// Stale says whether a value without the mark goes when it is not wanted. If nil, all such values stay.
	Stale func(text string) bool
	// Canonical maps the spellings of one value to one string. It may be nil.
	Canonical func(text string) string
	// Ordered is for flags, whose order matters and which may repeat.
	Ordered bool
}

// Apply implements Attribute.
func (l List) Apply(r *rule.Rule, name string) bool {
	merged := l.Merge(r.Attr(name))
	switch {
	case merged == r.Attr(name) || IsKept(r, name):
		return false
	case merged == nil:
		r.DelAttr(name)
	default:
		r.SetAttr(name, merged)
	}
	return true
}

// BzlExpr implements rule.BzlExprValue. For an empty list it is no nil, which Gazelle would not take.
func (l List) BzlExpr() build.Expr { return l.Merge(&build.ListExpr{}) }

// Merge implements rule.Merger. It returns current if nothing changes.
func (l List) Merge(current build.Expr) build.Expr {
	if current == nil && len(l.Want) == 0 {
		return nil
	}
	if l.Canonical == nil {
		l.Canonical = func(text string) string { return text }
	}
	before, rest := literalPart(current)
	list := *before
	list.List = l.mergeItems(before.List, rest)
	list.ForceMultiLine = len(list.List) > 1 || len(list.List) == 1 && len(list.List[0].Comment().Suffix) > 0
	switch {
	case slices.EqualFunc(before.List, list.List, isSame):
		return current
	case len(list.List) == 0:
		return rest
	case rest == nil:
		return &list
	}
	return &build.BinaryExpr{X: &list, Op: "+", Y: rest}
}

func isSame(a, b build.Expr) bool {
	return a == b || marked(a) && marked(b) && a.Comment().Suffix[0].Token == b.Comment().Suffix[0].Token && slices.Equal(Literals(a), Literals(b))
}

// literalPart splits an attribute into the literal list that it starts with, which may be empty, and the rest.
func literalPart(value build.Expr) (list *build.ListExpr, rest build.Expr) {
	if list, ok := value.(*build.ListExpr); ok {
		return list, nil
	}
	sum, ok := value.(*build.BinaryExpr)
	if !ok || sum.Op != "+" {
		return &build.ListExpr{}, value
	}
	if list, rest = literalPart(sum.X); rest == nil {
		return list, sum.Y
	}
	shorter := *sum
	shorter.X = rest
	return list, &shorter
}

func (l List) mergeItems(current []build.Expr, rest build.Expr) (merged []build.Expr) {
	wanted, present := map[string]Value{}, map[string]bool{}
	for _, v := range l.Want {
		wanted[l.Canonical(v.Text)] = v
	}
	for _, text := range Literals(rest) {
		present[l.Canonical(text)] = true
	}
	for _, e := range current {
		if s, ok := e.(*build.StringExpr); ok {
			v, isWanted := wanted[l.Canonical(s.Value)]
			switch {
			case marked(s):
				if !isWanted || l.Ordered || s.Suffix[0].Token != v.Mark {
					continue
				}
			case rule.ShouldKeep(s):
			case v.Mark == KeptMark, !isWanted && l.Stale != nil && l.Stale(s.Value):
				continue
			}
			present[l.Canonical(s.Value)] = true
		}
		merged = append(merged, e)
	}
	for _, v := range l.Want {
		if key := l.Canonical(v.Text); !present[key] {
			present[key] = !l.Ordered
			s := &build.StringExpr{Value: v.Text}
			if v.Mark != "" {
				s.Suffix = []build.Comment{{Token: v.Mark}}
			}
			merged = append(merged, s)
		}
	}
	return merged
}
