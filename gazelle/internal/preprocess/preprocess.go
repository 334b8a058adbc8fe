// Package preprocess follows conditionals and includes as a compiler would, without reading any text again.
//
// Walking every source's includes afresh would take quadratic time. Instead a file is evaluated into a View,
// which records the macros that the result depended on and the macros that it set, and which serves every
// later includer that agrees on the former.
package preprocess

import (
	"maps"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/cond"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/repo"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

// Liveness says whether a branch is compiled.
type Liveness uint8

// The degrees of liveness.
const (
	Dead  Liveness = iota
	Maybe          // it depends on the compiler, the toolkit or the machine
	Live
)

// View is a file as the compiler sees it under some macros.
type View struct {
	ID       int // dense, from 0
	File     *repo.File
	Branches []Liveness
	Includes []Include // those that are not Dead

	reads, writes macros
}

// Include is an #include that may be compiled.
type Include struct {
	*Header
	View     *View // of Header.File
	Line     int
	Liveness Liveness
}

// Has reports whether a branch may be compiled.
func (v *View) Has(branch scan.Branch) bool { return v.Branches[branch] != Dead }

// Included returns the views of the files of the tree that v includes.
func (v *View) Included() []*View {
	var views []*View
	for _, include := range v.Includes {
		if include.View != nil {
			views = append(views, include.View)
		}
	}
	return views
}

// Tests reports whether the file, or one that it includes, looks at a macro that it did not set itself.
func (v *View) Tests(macro string) bool {
	_, ok := v.reads[macro]
	return ok
}

// Preprocessor makes and remembers views.
type Preprocessor struct {
	*searcher
	count  int
	shared map[string]bool
	views  map[*repo.File][]*View
	open   map[*repo.File]*View // being evaluated
}

// New prepares to preprocess the files of a tree.
func New(t *repo.Repo) *Preprocessor {
	return &Preprocessor{
		searcher: newSearcher(t), shared: sharedMacros(t),
		views: map[*repo.File][]*View{}, open: map[*repo.File]*View{},
	}
}

// Count is one more than the highest ID of a view.
func (p *Preprocessor) Count() int { return p.count }

// Compile returns the view of a file that is given to the CUDA compiler, or else to the C or C++ one.
func (p *Preprocessor) Compile(f *repo.File, cuda bool) *View {
	return p.view(f, commandLine(f, cuda), true)
}

// A few macros can multiply a header's views without end. Beyond this many, the closest one is reused.
const maxViews = 64

// view evaluates f under state, or finds that it already has, and applies f's defines to state.
func (p *Preprocessor) view(f *repo.File, state macros, exact bool) *View {
	if v := p.open[f]; v != nil {
		return v // headers that include each other
	}
	differences := func(v *View) (n int) {
		for name, m := range v.reads {
			if state[name] != m {
				n++
			}
		}
		return n
	}
	if views := p.views[f]; len(views) > 0 {
		closest := slices.MinFunc(views, func(a, b *View) int { return differences(a) - differences(b) })
		if differences(closest) == 0 || len(views) >= maxViews && !exact {
			maps.Copy(state, closest.writes)
			return closest
		}
	}
	v := &View{ID: p.count, File: f, Branches: make([]Liveness, f.Facts.Branches)}
	p.count++
	p.open[f] = v
	e := evaluation{Preprocessor: p, view: v, state: state, arm: arm{Live, cond.Certain}}
	e.run()
	delete(p.open, f)
	p.views[f] = append(p.views[f], v)
	return v
}
