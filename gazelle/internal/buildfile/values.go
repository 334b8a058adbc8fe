package buildfile

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// Unknown stands for any text within a string.
const Unknown = "\x00"

// Matches reports whether a string with Unknown parts may be text.
func Matches(pattern, text string) bool {
	first, rest, isPattern := strings.Cut(pattern, Unknown)
	text, ok := strings.CutPrefix(text, first)
	if !ok || !isPattern {
		return ok && text == ""
	}
	for i := range len(text) + 1 {
		if Matches(rest, text[i:]) {
			return true
		}
	}
	return false
}

// Beyond these, a value is Unknown.
const (
	maxTexts = 4096
	maxSteps = 1 << 20
)

// value is all that an expression may be.
type value struct {
	texts []string // the strings, however deep in lists and dictionaries
	depth int      // 0 for a string, 1 for a list of strings
	// items are the elements of a list, and fields those of a dictionary, where they are known one by one.
	items    []value
	fields   scope
	function *function
}

var unknown = value{texts: []string{Unknown}, depth: 1}

func union(values ...value) (all value) {
	for _, v := range values {
		all.texts, all.depth = append(all.texts, v.texts...), max(all.depth, v.depth)
		if v.fields != nil {
			all.fields = mergeFields(all.fields, v.fields)
		}
	}
	if len(all.texts) > maxTexts { // x += x in a loop must not double it each time
		slices.Sort(all.texts)
		all.texts = slices.Compact(all.texts)
	}
	return all
}

func mergeFields(a, b scope) scope {
	merged := maps.Clone(b)
	for name, v := range a {
		merged[name] = union(v, b[name])
	}
	return merged
}

func listOf(items ...value) value {
	list := union(items...)
	list.depth, list.items, list.fields = list.depth+1, items, nil
	return list
}

func record(fields scope) value {
	var items []value
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		items = append(items, fields[name])
	}
	v := listOf(items...)
	v.items, v.fields = nil, fields
	return v
}

// element is any element of a list, or the field of a dictionary.
func (v value) element(key value) value {
	if v.fields != nil && len(key.texts) == 1 && key.texts[0] != Unknown {
		return v.fields[key.texts[0]]
	}
	return value{texts: v.texts, depth: max(v.depth-1, 0)}
}

func concatenate(a, b value) (joined value) {
	if len(a.texts)*len(b.texts) > maxTexts {
		return value{texts: unknown.texts}
	}
	for _, x := range a.texts {
		for _, y := range b.texts {
			joined.texts = append(joined.texts, strings.ReplaceAll(x+y, Unknown+Unknown, Unknown))
		}
	}
	return joined
}

var placeholder = regexp.MustCompile(`%[sdr]|\{\w*\}`)

func format(templates, args value) (all value) {
	for _, template := range templates.texts {
		parts, next := placeholder.Split(template, -1), 0
		text := value{texts: parts[:1]}
		for i, hole := range placeholder.FindAllString(template, -1) {
			arg, isNamed := args.fields[strings.Trim(hole, "{}")]
			if !isNamed {
				if arg = args; len(args.items) == len(parts)-1 && len(hole) == 2 {
					arg, next = args.items[next], next+1
				}
			}
			text = concatenate(concatenate(text, arg), value{texts: parts[i+1 : i+2]})
		}
		all.texts = append(all.texts, text.texts...)
	}
	return all
}

// trimmed stands for a slice or a method of a string, which in a BUILD file mostly takes off a file's suffix.
func trimmed(v value) value {
	result := value{texts: slices.Clone(v.texts), depth: v.depth}
	for _, text := range v.texts {
		if v.depth == 0 {
			result.texts = append(result.texts, strings.TrimSuffix(text, path.Ext(text)))
		}
	}
	return result
}

// add lets a variable have one more value. It loses none, since the assignment may be conditional.
func (s scope) add(target build.Expr, v value) {
	switch target := target.(type) {
	case *build.Ident:
		if old, ok := s[target.Name]; ok {
			v = union(old, v)
		}
		s[target.Name] = v
	case *build.IndexExpr:
		s.add(target.X, listOf(v))
	case *build.TupleExpr:
		for i, part := range target.List {
			if len(v.items) == len(target.List) {
				s.add(part, v.items[i])
			} else {
				s.add(part, v.element(unknown))
			}
		}
	}
}
