package options

import (
	"cmp"
	"slices"
	"strings"
)

// form is how an option takes its value.
type form int

const (
	// bare options take none.
	bare form = iota
	// valued options are written "NAME VALUE" or "NAME=VALUE".
	valued
	// joined options are written "NAME VALUE" or "NAMEVALUE".
	joined
	// family rows stand for every word that starts with the name, such as -march=native for -m.
	family
	// wrapper rows are families whose value is the next word, such as -Xarch_sm_80.
	wrapper
)

// A row describes one option, or several that are treated alike.
type row struct {
	// names has the spellings, with spaces between them.
	names string
	form  form
	route Route
	trait Trait
	// accepts, if set, tells this option from another that starts alike.
	accepts func(value string) bool
	// as is gcc's name for one of nvcc's preprocessor options.
	as string
	// reason says why an option is ignored, or what to use in place of one that is refused.
	reason string
	// notice asks for the reason to be printed, because the user expects the option to do something.
	notice bool
	// clang maps each value of one of nvcc's options, or anyValue, to what clang is given. Other values are refused.
	clang map[string]spelling
}

const anyValue = "*"

// A spelling has the words that each step gets. In them %s is the option's value.
type spelling struct {
	both, host, device, ptxas, fatbinary string
	// builder keeps the option for the builder.
	builder bool
}

func always(s spelling) map[string]spelling { return map[string]spelling{anyValue: s} }

// A table finds the row of a word.
type table struct {
	exact map[string]*row
	// prefixes has the names that more text may follow, longest first.
	prefixes []string
}

func newTable(rows []row) *table {
	t := &table{exact: map[string]*row{}}
	for i := range rows {
		for name := range strings.FieldsSeq(rows[i].names) {
			t.exact[name] = &rows[i]
			if rows[i].form >= joined {
				t.prefixes = append(t.prefixes, name)
			}
		}
	}
	slices.SortFunc(t.prefixes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return t
}

// A match is the option at the front of some words.
type match struct {
	row         *row
	name, value string
	// length is the number of words that it takes, which is too many if its value is missing.
	length int
}

func (t *table) match(words []string) (match, bool) {
	word, next := words[0], ""
	if len(words) > 1 {
		next = words[1]
	}
	var candidates []match
	if r := t.exact[word]; r != nil && (r.form == bare || r.form == family) {
		candidates = append(candidates, match{r, word, "", 1})
	} else if r != nil {
		candidates = append(candidates, match{r, word, next, 2})
	}
	if name, value, found := strings.Cut(word, "="); found && t.exact[name] != nil && t.exact[name].form == valued {
		candidates = append(candidates, match{t.exact[name], name, value, 1})
	}
	for _, name := range t.prefixes {
		if value, found := strings.CutPrefix(word, name); found && value != "" {
			if r := t.exact[name]; r.form == wrapper {
				candidates = append(candidates, match{r, name, next, 2})
			} else {
				candidates = append(candidates, match{r, name, value, 1})
			}
		}
	}
	for _, m := range candidates {
		if m.row.accepts == nil || m.row.accepts(m.value) {
			return m, true
		}
	}
	return match{}, false
}

func (r *row) firstName() string {
	name, _, _ := strings.Cut(r.names, " ")
	return name
}

// onAndOff returns -fNAME and -fno-NAME for each name.
func onAndOff(names string) string {
	var both []string
	for name := range strings.FieldsSeq(names) {
		both = append(both, "-f"+name, "-fno-"+name)
	}
	return strings.Join(both, " ")
}
