package update

import (
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

const directivePrefix = "# gazelle:"

// directivesOf returns the comments of a file that Gazelle takes for directives.
func directivesOf(f *build.File) (lines []string) {
	for _, s := range f.Stmt {
		for _, c := range slices.Concat(s.Comment().Before, s.Comment().After) {
			if strings.HasPrefix(c.Token, directivePrefix) {
				lines = append(lines, c.Token)
			}
		}
	}
	return lines
}

func removeDirectives(f *build.File, isUnwanted func(line string) bool) {
	unwanted := func(c build.Comment) bool { return isUnwanted(c.Token) }
	f.Stmt = slices.DeleteFunc(f.Stmt, func(s build.Expr) bool {
		c := s.Comment()
		c.Before, c.After = slices.DeleteFunc(c.Before, unwanted), slices.DeleteFunc(c.After, unwanted)
		_, isBlock := s.(*build.CommentBlock)
		return isBlock && len(c.Before)+len(c.After) == 0
	})
}

// endOfHeader returns the index after a file's licence, docstring and loads.
func endOfHeader(f *build.File) (end int) {
	for i, s := range f.Stmt {
		_, isBlock := s.(*build.CommentBlock)
		_, isDocstring := s.(*build.StringExpr)
		if isLoad(s) || isDocstring || isBlock && i == 0 && directivesOf(&build.File{Stmt: f.Stmt[:1]}) == nil {
			end = i + 1
		}
	}
	return end
}

func isLoad(s build.Expr) bool {
	_, is := s.(*build.LoadStmt)
	return is
}

func mergeDirectives(f *file, next *build.File) {
	base, wanted, now := directivesOf(f.base), directivesOf(next), directivesOf(f.now)
	removeDirectives(f.now, func(line string) bool { return slices.Contains(base, line) && !slices.Contains(wanted, line) })
	added := &build.CommentBlock{}
	for _, line := range wanted {
		if !slices.Contains(base, line) && !slices.Contains(now, line) {
			added.After = append(added.After, build.Comment{Token: line})
		}
	}
	if len(added.After) > 0 {
		f.now.Stmt = slices.Insert(f.now.Stmt, endOfHeader(f.now), build.Expr(added))
	}
}

func usedNames(f *build.File) map[string]bool {
	used := map[string]bool{}
	for _, s := range f.Stmt {
		if !isLoad(s) {
			build.Walk(s, func(e build.Expr, _ []build.Expr) {
				if name, ok := e.(*build.Ident); ok {
					used[name.Name] = true
				}
			})
		}
	}
	return used
}

// mergeLoads loads what the merged file newly uses, and drops what it no longer does.
func mergeLoads(f *file, next *build.File) {
	used, loaded, loads := usedNames(f.now), map[string]bool{}, map[string]*build.LoadStmt{}
	for i := 0; i < len(f.now.Stmt); i++ {
		load, ok := f.now.Stmt[i].(*build.LoadStmt)
		if !ok {
			continue
		}
		for j := len(load.To) - 1; j >= 0; j-- {
			if name := load.To[j].Name; f.usedBefore[name] && !used[name] {
				load.To, load.From = slices.Delete(load.To, j, j+1), slices.Delete(load.From, j, j+1)
			} else {
				loaded[name], loads[load.Module.Value] = true, load
			}
		}
		if len(load.To) == 0 && len(load.Before) > 0 {
			f.now.Stmt[i] = &build.CommentBlock{Comments: build.Comments{After: load.Before}}
		} else if len(load.To) == 0 {
			f.now.Stmt, i = slices.Delete(f.now.Stmt, i, i+1), i-1
		}
	}
	for _, s := range next.Stmt {
		wanted, ok := s.(*build.LoadStmt)
		for j := 0; ok && j < len(wanted.To); j++ {
			if name := wanted.To[j].Name; used[name] && !loaded[name] {
				if loads[wanted.Module.Value] == nil {
					loads[wanted.Module.Value] = &build.LoadStmt{Module: wanted.Module, ForceCompact: true}
					f.now.Stmt = slices.Insert(f.now.Stmt, endOfHeader(f.now), build.Expr(loads[wanted.Module.Value]))
				}
				load := loads[wanted.Module.Value]
				load.To, load.From = append(load.To, wanted.To[j]), append(load.From, wanted.From[j])
			}
		}
	}
}

// marksOf returns the lists in which the comment after an attribute or a value can be.
func marksOf(e build.Expr) []*[]build.Comment {
	lists := []*[]build.Comment{&e.Comment().Suffix}
	if attribute, ok := e.(*build.AssignExpr); ok {
		lists = append(lists, &attribute.RHS.Comment().Suffix)
	}
	return lists
}

// hasMark reports whether a value, an attribute or a rule's name has a comment such as "# generated".
func hasMark(e build.Expr, mark string) bool {
	if call, ok := e.(*build.CallExpr); ok {
		name := build.NewRule(call).AttrDefn("name")
		return name != nil && hasMark(name, mark)
	}
	return slices.ContainsFunc(marksOf(e), func(list *[]build.Comment) bool {
		return slices.ContainsFunc(*list, func(c build.Comment) bool { return c.Token == mark || strings.HasPrefix(c.Token, mark+":") })
	})
}

func removeMark(e build.Expr, mark string) {
	for _, list := range marksOf(e) {
		*list = slices.DeleteFunc(*list, func(c build.Comment) bool { return c.Token == mark })
	}
}
