package database

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/scan"
)

var (
	testName  = regexp.MustCompile(`^tests?[-_]|[-_](unit)?tests?$`)
	alsoLinks = regexp.MustCompile(`^-(fopenmp|pthread|fsanitize=.*)$`)
)

func hasMain(file string) bool {
	data, err := os.ReadFile(file)
	if err != nil {
		return false // It is not generated yet.
	}
	facts, err := scan.Source(data)
	return err == nil && facts.HasMain()
}

func (u *unit) flagsKey() string { return fmt.Sprintf("%s %#v", u.Language, u.Flags) }

// homeOf returns the directory that holds the sources of some units, but for the generated ones.
func homeOf(p *project.Project, units []*unit) string {
	var dirs []string
	for _, u := range units {
		if project.Within(p.SourceDir, u.Sources[0]) && p.IsSource(u.Sources[0]) {
			dirs = append(dirs, path.Dir(u.Sources[0]))
		}
	}
	if dirs == nil {
		return p.SourceDir
	}
	return project.CommonDir(dirs...)
}

// makeTargets follows the targets' names where the database has them. Otherwise each source with a main is a program,
// and sources with equal flags are in the library of the closest directory that holds them all.
func makeTargets(p *project.Project, units []*unit) {
	type key struct {
		name, dir string
		isProgram bool
	}
	var keys graph.Set[key]
	members, unnamed, isMain := map[key][]*unit{}, map[string][]*unit{}, map[*unit]bool{}
	for _, u := range units {
		if isMain[u] = hasMain(u.Sources[0]); u.target == "" && !isMain[u] {
			unnamed[u.flagsKey()] = append(unnamed[u.flagsKey()], u)
		}
	}
	homes := map[string]string{}
	for flags, alike := range unnamed {
		homes[flags] = homeOf(p, alike)
	}
	for _, u := range units {
		k := key{name: u.target}
		if source := u.Sources[0]; u.target == "" && isMain[u] {
			k = key{strings.TrimSuffix(path.Base(source), path.Ext(source)), path.Dir(source), true}
		} else if home := homes[u.flagsKey()]; u.target == "" && home == p.Root {
			k = key{name: "lib", dir: home}
		} else if u.target == "" {
			k = key{name: path.Base(home), dir: home}
		}
		keys.Add(k)
		members[k] = append(members[k], u)
	}
	programs := len(slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !isMain[u] }))
	for _, k := range keys.Items {
		// A build of one program has no objects to spare, and some may register themselves.
		t := &project.Target{Name: k.name, Dir: homeOf(p, members[k]), WholeArchive: programs == 1 && members[k][0].target == ""}
		if slices.ContainsFunc(members[k], func(u *unit) bool { return isMain[u] }) {
			if t.Kind = project.Program; testName.MatchString(t.Name) {
				p.Tests = append(p.Tests, project.Test{Name: t.Name, Program: t})
			}
		}
		addGroups(p, t, members[k])
		p.Targets = append(p.Targets, t)
	}
}

func addGroups(p *project.Project, t *project.Target, units []*unit) {
	groups := map[string]*project.Group{}
	var seen, link, dirs graph.Set[string]
	for _, u := range units {
		source, flags := u.Sources[0], u.flagsKey()
		switch {
		case seen.Has(source):
			if g := groups[flags]; g == nil || !slices.Contains(g.Sources, source) {
				p.Skipped = append(p.Skipped, fmt.Sprintf("%s is compiled more than once, with different flags. %s has it with the first.", path.Base(source), t.Name))
			}
		case groups[flags] != nil:
			groups[flags].Sources = append(groups[flags].Sources, source)
		default:
			groups[flags], t.Groups = &u.Group, append(t.Groups, &u.Group)
			dirs.Add(u.IncludeDirs...)
			for _, option := range u.Host {
				if alsoLinks.MatchString(option[0]) {
					link.Add(option[0])
				}
			}
		}
		seen.Add(source)
	}
	// Nothing says which directories dependents need, so they get those that all its sources have.
	t.Link, t.Public.IncludeDirs = link.Items, slices.DeleteFunc(dirs.Items, func(dir string) bool {
		return t.Kind == project.Program || slices.ContainsFunc(t.Groups, func(g *project.Group) bool { return !slices.Contains(g.IncludeDirs, dir) })
	})
}
