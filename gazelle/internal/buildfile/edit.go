package buildfile

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Value is a string that a list should hold.
type Value struct {
	Text   string
	Marked bool
	Note   string // follows the mark
}

// Plain makes values without the mark, for attributes that are Gazelle's unless kept.
func Plain(texts ...string) []Value { return values(texts, false) }

// Marked makes values with the mark.
func Marked(texts ...string) []Value { return values(texts, true) }

func values(texts []string, marked bool) []Value {
	var all []Value
	for _, text := range texts {
		all = append(all, Value{Text: text, Marked: marked})
	}
	return all
}

func isKept(r *rule.Rule, attr string) bool {
	value := r.Attr(attr)
	return value != nil && (rule.ShouldKeep(value) || rule.ShouldKeep(&build.CommentBlock{Comments: *r.AttrComments(attr)}))
}

// IsEditableList reports whether an attribute is absent, or is a literal list without # keep.
func IsEditableList(r *rule.Rule, attr string) bool {
	_, isList := r.Attr(attr).(*build.ListExpr)
	return r.Attr(attr) == nil || isList && !isKept(r, attr)
}

// List is the wanted state of a list attribute.
type List struct {
	Want []Value
	// Stale says whether a value without the mark goes when it is not wanted. If nil, all such values stay.
	Stale func(text string) bool
	// Canonical maps the spellings of one value to one string. It may be nil.
	Canonical func(text string) string
	// Ordered is for flags, whose order matters and which may repeat.
	Ordered bool
}

// SetList updates a list. In a sum such as ["a"] + select(...) it updates the literal part, adding one if need be.
func SetList(r *rule.Rule, attr string, l List) {
	current := r.Attr(attr)
	if isKept(r, attr) || current == nil && len(l.Want) == 0 {
		return
	}
	if l.Canonical == nil {
		l.Canonical = func(text string) string { return text }
	}
	list, rest := literalPart(current)
	before := slices.Clone(list.List)
	list.List = l.merge(list.List, rest)
	if slices.Equal(before, list.List) {
		return
	}
	hasComment := slices.ContainsFunc(list.List, func(e build.Expr) bool { return len(e.Comment().Suffix) > 0 })
	list.ForceMultiLine = hasComment || len(list.List) > 1
	switch {
	case rest == nil && len(list.List) == 0:
		r.DelAttr(attr)
	case rest == nil:
		r.SetAttr(attr, list)
	case len(list.List) == 0:
		r.SetAttr(attr, rest)
	default:
		r.SetAttr(attr, &build.BinaryExpr{X: list, Op: "+", Y: rest})
	}
}

// literalPart splits an attribute into the literal list that it starts with, which may be empty, and the rest.
func literalPart(value build.Expr) (list *build.ListExpr, rest build.Expr) {
	switch value := value.(type) {
	case *build.ListExpr:
		return value, nil
	case *build.BinaryExpr:
		if value.Op != "+" {
			break
		}
		if list, rest = literalPart(value.X); rest == nil {
			return list, value.Y
		}
		sum := *value
		sum.X = rest
		return list, &sum
	}
	return &build.ListExpr{}, value
}

func (l List) merge(current []build.Expr, rest build.Expr) []build.Expr {
	wanted, present := map[string]Value{}, map[string]bool{}
	for _, v := range l.Want {
		wanted[l.Canonical(v.Text)] = v
	}
	if rest != nil {
		build.Walk(rest, func(e build.Expr, _ []build.Expr) {
			if s, ok := e.(*build.StringExpr); ok {
				present[l.Canonical(s.Value)] = true
			}
		})
	}
	var merged []build.Expr
	for _, e := range current {
		if s, ok := e.(*build.StringExpr); ok {
			v, isWanted := wanted[l.Canonical(s.Value)]
			switch {
			case rule.ShouldKeep(s):
			case marked(s.Comment()) && (!isWanted || l.Ordered || !slices.ContainsFunc(s.Suffix, v.isOwnMark)):
				continue
			case !isWanted && l.Stale != nil && l.Stale(s.Value):
				continue
			}
			present[l.Canonical(s.Value)] = true
		}
		merged = append(merged, e)
	}
	for _, v := range l.Want {
		if key := l.Canonical(v.Text); !present[key] {
			present[key] = !l.Ordered
			merged = append(merged, v.expr())
		}
	}
	return merged
}

func (v Value) isOwnMark(c build.Comment) bool {
	return v.Marked && c.Token == markWith(v.Note).Token
}

func (v Value) expr() build.Expr {
	s := &build.StringExpr{Value: v.Text}
	if v.Marked {
		s.Suffix = []build.Comment{markWith(v.Note)}
	}
	return s
}

// SetScalar sets an attribute with the mark, or removes it if value is false or "". One set by hand stays.
func SetScalar[T bool | string](r *rule.Rule, attr string, value T) {
	var zero T
	switch {
	case r.Attr(attr) != nil && (!IsMarked(r, attr) || isKept(r, attr)):
	case value != zero:
		r.SetAttr(attr, value)
		SetMarked(r, attr, true)
	case r.Attr(attr) != nil:
		r.DelAttr(attr)
	}
}

// HasKeptValue reports whether any value of a list has # keep.
func HasKeptValue(r *rule.Rule, attr string) bool {
	list, ok := r.Attr(attr).(*build.ListExpr)
	return ok && slices.ContainsFunc(list.List, rule.ShouldKeep)
}
