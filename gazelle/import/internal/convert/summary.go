package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// Summary is what the import tells the user.
type Summary struct {
	// ToDo and Review have sentences. Machine has the values that describe the importing machine.
	ToDo, Review, Machine graph.Set[string]

	imported, command string
	tests             int
	hasPlaceholder    bool
	// labelsFor has the targets that each reason makes manual.
	labelsFor map[string]*graph.Set[string]
}

func (s *Summary) blocked(label, reason string) {
	if s.labelsFor == nil {
		s.labelsFor = map[string]*graph.Set[string]{}
	}
	addTo(s.labelsFor, reason, label)
}

// few names the first of some things.
func few(names []string) string {
	const most = 4
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func sentence(clause string) string {
	if rest, found := strings.CutPrefix(clause, "it "); found {
		return "It " + rest + "."
	} else if clause != "" {
		return clause + "."
	}
	return ""
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

func (c *converter) summarize() {
	s := &c.result.Summary
	libraries, programs, manual := 0, 0, 0
	for _, t := range c.targets {
		if t.Kind != project.Program {
			libraries++
		} else if strings.HasSuffix(t.top.kind, "_binary") {
			programs++
		}
		if t.obstacle != "" {
			manual++
		}
	}
	s.imported = fmt.Sprintf("Imported %s, %s and %s of %s, with %s, into %s.", counted(libraries, "library", "libraries"), counted(programs, "program", "programs"),
		counted(s.tests, "test", "tests"), c.Name, counted(len(c.result.RuleOf), "source", "sources"), counted(len(c.result.Packages), "package", "packages"))
	if others := slices.DeleteFunc(slices.Clone(c.Targets), func(t *project.Target) bool { return c.byModel[t] != nil || c.isReplaced(t) }); len(others) > 0 {
		s.imported += fmt.Sprintf("\nNot chosen: %s. Add one with -targets=all,NAME.", few(namesOf(others)))
	}
	if s.hasPlaceholder && c.options.CopyGenerated {
		s.ToDo.Add("Those files are not in the build directory. To copy them, build the project, and import again.")
	} else if s.hasPlaceholder {
		s.ToDo.Add("Then import again. Or import with -copy_generated, which copies those files into the tree.")
	}
	for _, reason := range sortedKeys(s.labelsFor) {
		s.ToDo.Add(fmt.Sprintf("%s: %s.", few(s.labelsFor[reason].Items), reason))
	}
	if manual > 0 {
		s.ToDo.Add(fmt.Sprintf("Until then, the tag manual keeps %s out of the build.", counted(manual, "target", "targets")))
	}
	s.ToDo.Add(c.Skipped...)
	if !c.HasLinks {
		s.Review.Add("A database has no links, so deps follow from headers, and all libraries are static. Add any other library to deps or linkopts.")
	}
	s.command = c.buildCommand()
}

// buildCommand builds as the project was configured.
func (c *converter) buildCommand() string {
	words, flag := []string{"bazel build"}, "--"+c.rulesLabel("//cuda:")
	if c.Optimized {
		words = append(words, "-c opt")
	}
	if len(c.archs.all) > 1 {
		words = append(words, flag+"archs='"+c.archs.flag()+"'")
	} else if len(c.archs.all) > 0 {
		words = append(words, flag+"archs="+c.archs.flag())
	}
	if c.ClangForCUDA {
		words = append(words, flag+"compiler=clang")
	}
	if c.linksStaticRuntime() {
		words, c.result.UsesToolkit = append(words, flag+"runtime=@cuda//:cuda_runtime_static"), true
	}
	return strings.Join(append(words, "//"+strings.TrimPrefix(c.relative(c.SourceDir)+"/...", "/")), " ")
}

func (s *Summary) String() string {
	text := s.imported + "\n"
	section := func(title string, lines []string) {
		const most = 12
		if len(lines) > most+1 {
			lines = append(slices.Clone(lines[:most]), fmt.Sprintf("And %d more. The BUILD files give the reason for each manual tag.", len(lines)-most))
		}
		if len(lines) > 0 {
			text += "\n" + title + "\n  " + strings.Join(lines, "\n  ") + "\n"
		}
	}
	section("Left to do:", s.ToDo.Items)
	if len(s.Machine.Items) > 0 {
		text += "\nThese values describe this machine, and may not suit another:\n  " + strings.Join(s.Machine.Items, "\n  ") + "\n"
	}
	if len(s.Review.Items) > 0 {
		text += "\nTo review:\n  " + strings.Join(s.Review.Items, "\n  ") + "\n"
	}
	section("Build with:", []string{s.command})
	return text
}
