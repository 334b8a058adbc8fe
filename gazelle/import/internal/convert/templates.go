package convert

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/gazelle/import/internal/project"
)

// A template gives a generated file when each key is replaced by its value.
type template struct {
	file string
	// substitutions has keys and values in turn, in the order in which they apply.
	substitutions []string
}

// templates finds the template of a generated file by comparing the two, since CMake does not say which belongs to which.
type templates struct {
	*converter
	texts map[string]string
	// copied maps the text of each input to its files, and filled has the inputs with placeholders.
	copied map[string][]string
	filled []string
}

var (
	placeholder = regexp.MustCompile(`@[\w/.+-]+@|\$\{[^{}\n]+\}`)
	// configure_file, and Meson's, rewrite these lines as a whole.
	defineLine    = regexp.MustCompile(`#\s*(cmakedefine|mesondefine)`)
	instanceValue = regexp.MustCompile(`@[A-Za-z_]\w*@`)
)

func newTemplates(c *converter) *templates {
	t := &templates{converter: c, texts: map[string]string{}, copied: map[string][]string{}}
	for _, input := range unique(c.Inputs) {
		if text := t.read(input); path.Base(input) != "CMakeLists.txt" {
			t.copied[plainText(text)] = append(t.copied[plainText(text)], input)
			if placeholder.MatchString(text) || defineLine.MatchString(text) {
				t.filled = append(t.filled, input)
			}
		}
	}
	return t
}

func (t *templates) read(file string) string {
	if _, seen := t.texts[file]; !seen {
		data, _ := os.ReadFile(file) // What cannot be read matches nothing.
		t.texts[file] = string(data)
	}
	return t.texts[file]
}

// plainText leaves out what configure_file changes and a compiler ignores.
func plainText(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
}

func (t *templates) find(file string) *template {
	if !t.scanner.exists(file) {
		return nil
	}
	output := plainText(t.read(file))
	if copies := t.copied[output]; copies != nil {
		return &template{file: slices.MaxFunc(copies, func(a, b string) int { return commonEnd(a, file) - commonEnd(b, file) })}
	}
	for _, candidate := range slices.Concat(t.scanner.filesNamed[path.Base(file)+".in"], t.filled) {
		if substitutions, found := substitutionsFor(t.read(candidate), output); found {
			return &template{candidate, substitutions}
		}
	}
	return nil
}

// substitutionsFor returns what turns a template into an output, if their lines agree outside the placeholders.
// It replaces single placeholders where that gives the output, and whole lines otherwise.
func substitutionsFor(text, output string) ([]string, bool) {
	var defines, values, lines []string
	rest, hasMore := output, true
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if !hasMore {
			return nil, false
		}
		var result string
		result, rest, hasMore = strings.Cut(rest, "\n")
		bare := strings.TrimRight(line, "\r\n")
		if bare == result {
			continue
		}
		// The line's end keeps a key from matching the start of a longer line.
		whole := []string{line, result + line[len(bare):]}
		if pairs, fits := fill(bare, result); defineLine.MatchString(bare) {
			defines = append(defines, whole...)
		} else if fits {
			values, lines = append(values, pairs...), append(lines, whole...)
		} else {
			return nil, false
		}
	}
	for _, substitutions := range [][]string{slices.Concat(defines, values), slices.Concat(defines, lines)} {
		var distinct []string
		result, seen := text, map[string]bool{}
		for pair := range slices.Chunk(substitutions, 2) {
			if pair[0] != pair[1] && !seen[pair[0]] {
				result, distinct, seen[pair[0]] = strings.ReplaceAll(result, pair[0], pair[1]), append(distinct, pair...), true
			}
		}
		if plainText(result) == output {
			return distinct, true
		}
	}
	return nil, false
}

// fill returns the placeholders of a line with the shortest values that give the result.
func fill(line, result string) (pairs []string, fits bool) {
	keys, literals := placeholder.FindAllString(line, -1), placeholder.Split(line, -1)
	if result, fits = strings.CutPrefix(result, literals[0]); !fits || len(keys) == 0 {
		return nil, false
	}
	for i, key := range keys {
		var value string
		if i+1 == len(keys) {
			value, fits = strings.CutSuffix(result, literals[i+1])
		} else {
			value, result, fits = strings.Cut(result, literals[i+1])
		}
		if !fits {
			return nil, false
		}
		pairs = append(pairs, key, value)
	}
	return pairs, true
}

// expand writes the rules for the files that one template gives.
func (g *generatedFiles) expand(files []*generatedFile) {
	for _, f := range files {
		for i := 1; i < len(f.template.substitutions); i += 2 {
			f.template.substitutions[i] = project.ReplacePaths(f.template.substitutions[i], g.portablePath)
		}
	}
	source := files[0].template.file
	if isHeader(source) {
		g.layout.headerLabel(source) // Gazelle would report a header that no rule has.
	}
	if rows := g.rowsOf(files); rows != nil {
		r := g.newRule("cuda_instances", g.pkg, g.layout.take(g.pkg, slug(strings.Split(path.Base(source), ".")[0])+"_instances", false))
		r.values["template"], r.values["rows"] = quote(g.layout.fileLabel(g.pkg, source)), "[\n"+strings.Join(rows, ",\n")+",\n]"
		r.add("visibility", g.layout.projectOnly())
		for _, f := range files {
			f.label = r.label
		}
		return
	}
	for _, f := range files {
		out := strings.TrimPrefix(f.place, g.pkg+"/")
		r := g.newRule("expand_template", g.pkg, g.layout.take(g.pkg, slug(out), false))
		r.values["template"], r.values["out"], r.values["substitutions"] = quote(g.layout.fileLabel(g.pkg, source)), quote(out), dictText(f.template.substitutions)
		r.add("visibility", g.layout.projectOnly())
	}
}

// rowsOf returns the rows of a cuda_instances, if the files are several sources of a CUDA rule that such a rule would give.
func (g *generatedFiles) rowsOf(files []*generatedFile) (rows []string) {
	if len(files) < 2 || !areSourcesOfOneRule(files) || files[0].groups[0].Language != project.CUDA {
		return nil
	}
	text, _ := os.ReadFile(files[0].template.file) // It has just been compared.
	keys := unique(instanceValue.FindAllString(string(text), -1))
	for _, f := range files {
		var row []string
		for pair := range slices.Chunk(f.template.substitutions, 2) {
			if !slices.Contains(keys, pair[0]) {
				return nil
			}
			row = append(row, strings.Trim(pair[0], "@"), pair[1])
		}
		if len(row) != 2*len(keys) {
			return nil
		}
		rows = append(rows, dictText(row))
	}
	if len(unique(rows)) < len(rows) {
		return nil
	}
	return rows
}
