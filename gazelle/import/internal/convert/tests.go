package convert

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

var notInTargetName = regexp.MustCompile(`[^\w.+=,@~-]+`)

// writeTests makes a program that is one test and nothing else into a test. Each test of any other program is a rule that runs it.
func (c *converter) writeTests() {
	runs := map[*project.Target]int{}
	for _, test := range c.Tests {
		runs[test.Program]++
	}
	for _, test := range c.Tests {
		t := c.byModel[test.Program]
		if t == nil {
			continue
		}
		r := t.top
		if runs[test.Program] == 1 && !t.Installed {
			r.kind = strings.Replace(r.kind, "_binary", "_test", 1)
			delete(r.lists, "visibility")
		} else {
			r = c.newRule("native_test", t.pkg, c.layout.take(t.pkg, notInTargetName.ReplaceAllString(test.Name, "_"), true))
			r.values["src"], r.manual = quote(":"+t.name), t.top.manual
		}
		c.run(t, r, test)
		c.result.Summary.tests++
	}
	for _, t := range c.targets {
		if len(t.absentData) > 0 && runs[t.Target] == 0 {
			c.result.Summary.Review.Add(fmt.Sprintf("%s names %s, which is not there. Add it to its data when it is.", t.top.label, few(unique(t.absentData))))
		}
	}
}

// run gives a test's rule its arguments and environment.
func (c *converter) run(t *target, r *rule, test project.Test) {
	var absent []string
	for _, each := range graph.Reachable([]*target{t}, func(t *target) []*target { return t.deps }) {
		absent = append(absent, each.absentData...)
	}
	obstacle := test.Obstacle
	portable := func(word string) string {
		return project.ReplacePaths(word, func(name string) string {
			if file := c.addData(r, name); file != "" {
				absent = append(absent, file)
			} else if c.IsGenerated(path.Clean(name)) {
				obstacle = cmp.Or(obstacle, "it names a file in the build directory")
			}
			return c.portablePath(name)
		})
	}
	var args, env []string
	for _, arg := range test.Args {
		args = append(args, cmp.Or(escaped(portable(arg)), "''"))
	}
	for _, setting := range test.Env {
		name, value, _ := strings.Cut(setting, "=")
		env = append(env, name, strings.ReplaceAll(portable(value), "$", "$$"))
	}
	if len(args) > 0 {
		r.values["args"] = listText(args)
	}
	if len(env) > 0 {
		r.values["env"] = dictText(env)
	}
	r.add("tags", slices.DeleteFunc(slices.Clone(test.Labels), func(label string) bool { return label == "manual" })...)
	if len(absent) > 0 {
		obstacle = cmp.Or(obstacle, fmt.Sprintf("it reads %s, which is not there", few(unique(absent))))
	}
	if obstacle != "" && r.manual == "" {
		r.manual = sentence(obstacle)
		c.result.Summary.blocked(r.label, obstacle)
	}
}
