package buildfile

import (
	"slices"

	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

// Draft is a rule for Gazelle to add to a BUILD file, or to merge into Old.
type Draft struct {
	*rule.Rule
	// Old is nil for a new rule. If it is Rule itself, changes take effect without a merge.
	Old *rule.Rule
}

func (d Draft) oldValue(attr string) build.Expr {
	if d.Old == nil {
		return nil
	}
	return d.Old.Attr(attr)
}

// Preserve has the merger leave the attributes as they are, where the draft says nothing else of them.
func (d Draft) Preserve(attrs []string) {
	for _, attr := range attrs {
		if old := d.oldValue(attr); old != nil {
			d.SetAttr(attr, Unchanged{old})
		}
	}
}

// Unchanged is a value that leaves an attribute as it is. Its own expression serves where there is none.
type Unchanged struct{ Otherwise build.Expr }

// BzlExpr implements rule.BzlExprValue.
func (u Unchanged) BzlExpr() build.Expr { return u.Otherwise }

// Merge implements rule.Merger.
func (Unchanged) Merge(current build.Expr) build.Expr { return current }

// MarkName says that the rule is Gazelle's.
func (d Draft) MarkName() {
	d.AttrComments("name").Suffix = []build.Comment{{Token: Mark}}
}

// SetList has the merger update a list.
func (d Draft) SetList(attr string, l List) {
	l.old = d.oldValue(attr)
	switch merged := l.BzlExpr(); {
	case l.old != nil && isKept(d.Old, attr):
	case merged != nil && d.Old == d.Rule:
		d.SetAttr(attr, merged)
	case merged != nil:
		d.SetAttr(attr, l)
	case d.Attr(attr) != nil:
		d.DelAttr(attr)
	}
}

// SetFlag sets an attribute to True with the mark, or removes it. One that was set by hand stays.
func (d Draft) SetFlag(attr string, on bool) { d.setScalar(attr, &build.Ident{Name: "True"}, on) }

// SetText is SetFlag for a string.
func (d Draft) SetText(attr, text string) {
	d.setScalar(attr, &build.StringExpr{Value: text}, text != "")
}

func (d Draft) setScalar(attr string, value build.Expr, wanted bool) {
	switch old := d.oldValue(attr); {
	case old != nil && (!IsMarked(d.Old, attr) || isKept(d.Old, attr)):
	case wanted:
		if old == nil || !marked(d.Old.AttrComments(attr)) {
			value.Comment().Suffix = []build.Comment{{Token: Mark}}
		}
		d.SetAttr(attr, value)
	case old != nil:
		d.DelAttr(attr)
	}
}

// Value is a string that a list should hold.
type Value struct {
	Text string
	Mark string // "" in a list that is Gazelle's unless kept
}

// Values gives each text the same mark.
func Values(mark string, texts ...string) []Value {
	var all []Value
	for _, text := range texts {
		all = append(all, Value{text, mark})
	}
	return all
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

	old build.Expr
}

// BzlExpr implements rule.BzlExprValue.
func (l List) BzlExpr() build.Expr { return l.Merge(l.old) }

// Merge implements rule.Merger. In a sum such as ["a"] + select(...) it updates the literal part, adding one if need be.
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
	hasComment := slices.ContainsFunc(list.List, func(e build.Expr) bool { return len(e.Comment().Suffix) > 0 })
	list.ForceMultiLine = hasComment || len(list.List) > 1
	switch {
	case slices.Equal(before.List, list.List):
		return current
	case len(list.List) == 0:
		return rest
	case rest == nil:
		return &list
	}
	return &build.BinaryExpr{X: &list, Op: "+", Y: rest}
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

func (l List) mergeItems(current []build.Expr, rest build.Expr) []build.Expr {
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
			case marked(s.Comment()):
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
