package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// A rule is one call in a BUILD file.
type rule struct {
	kind, pkg, name, label string
	// comment stands above it, and manual says why `bazel build //...` should skip it.
	comment, manual string
	// Each attribute is in one of these: as Starlark, as strings, as the patterns of a glob, or as lists of flags.
	values       map[string]string
	lists, globs map[string]*graph.Set[string]
	flags        map[string][]*flagList
}

// A flagList is a part of an attribute that rules may have in common.
type flagList struct {
	// class ends the names of such lists. wrap has %s where the list goes.
	class, wrap string
	items       []string
	// text is the list as Starlark, with names for its shared parts.
	text string
}

func (c *converter) newRule(kind, pkg, name string) *rule {
	r := &rule{
		kind: kind, pkg: pkg, name: name, label: "//" + c.relative(pkg) + ":" + name,
		values: map[string]string{}, lists: map[string]*graph.Set[string]{}, globs: map[string]*graph.Set[string]{}, flags: map[string][]*flagList{},
	}
	c.rules = append(c.rules, r)
	return r
}

func addTo(sets map[string]*graph.Set[string], key string, items ...string) {
	if len(items) > 0 {
		if sets[key] == nil {
			sets[key] = &graph.Set[string]{}
		}
		sets[key].Add(items...)
	}
}

func (r *rule) add(attribute string, items ...string) { addTo(r.lists, attribute, items...) }

func (r *rule) glob(attribute string, patterns ...string) { addTo(r.globs, attribute, patterns...) }

func (r *rule) addFlags(attribute, class, wrap string, items []string) {
	if len(items) > 0 {
		r.flags[attribute] = append(r.flags[attribute], &flagList{class: class, wrap: wrap, items: items})
	}
}

func (r *rule) setIf(attribute string, on bool) {
	if on {
		r.values[attribute] = "True"
	}
}

func quote(text string) string { return build.FormatString(&build.StringExpr{Value: text}) }

func listText(items []string) string {
	if len(items) == 1 {
		return "[" + quote(items[0]) + "]"
	}
	var text strings.Builder
	for _, item := range items {
		text.WriteString(quote(item) + ",\n")
	}
	return "[\n" + text.String() + "]"
}

// dictText takes keys and values in turn.
func dictText(pairs []string) string {
	if len(pairs) == 2 {
		return "{" + quote(pairs[0]) + ": " + quote(pairs[1]) + "}"
	}
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&text, "\n%s: %s,", quote(pair[0]), quote(pair[1]))
	}
	if len(pairs) > 0 {
		text.WriteString("\n")
	}
	return "{" + text.String() + "}"
}

const commentWidth = 110

// wrapped returns lines that start with prefix and hold the words.
func wrapped(prefix string, words []string) string {
	var text strings.Builder
	for len(words) > 0 {
		line := prefix + " " + words[0]
		for words = words[1:]; len(words) > 0 && len(line)+len(words[0]) < commentWidth; words = words[1:] {
			line += " " + words[0]
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func (r *rule) text() string {
	values := maps.Clone(r.values)
	here := strings.TrimSuffix(r.label, r.name)
	for attribute, set := range r.lists {
		items := slices.Clone(set.Items)
		for i, item := range items {
			if name, isHere := strings.CutPrefix(item, here); isHere && attribute != "visibility" {
				items[i] = ":" + name
			}
		}
		values[attribute] = listText(items)
	}
	for attribute, patterns := range r.globs {
		values[attribute] = fmt.Sprintf("glob(\n%s,\nallow_empty = True,\n)", listText(slices.Sorted(slices.Values(patterns.Items))))
	}
	for attribute, lists := range r.flags {
		var terms []string
		for _, list := range lists {
			terms = append(terms, fmt.Sprintf(list.wrap, list.text))
		}
		values[attribute] = strings.Join(terms, " + ")
	}
	if r.manual != "" {
		values["tags"] = "[\n" + wrapped("#", strings.Fields(r.manual)) + `"manual",` + "\n"
		if tags := r.lists["tags"]; tags != nil {
			for _, tag := range tags.Items {
				values["tags"] += quote(tag) + ",\n"
			}
		}
		values["tags"] += "]"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s(\nname = %s,  %s\n", wrapped("#", strings.Fields(r.comment)), r.kind, quote(r.name), Mark)
	for _, attribute := range sortedKeys(values) {
		fmt.Fprintf(&text, "%s = %s,\n", attribute, values[attribute])
	}
	return text.String() + ")\n\n"
}
