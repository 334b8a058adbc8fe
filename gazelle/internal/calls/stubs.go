package calls

import (
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/rules-fatbin/rules_fatbin/gazelle/internal/graph"
)

// vague is a value that only Bazel knows: a select, a label, a rule, or anything from another repository. It allows
// every operation, so that a macro runs on.
type vague struct {
	reader *Reader
	kind   string // the name of a rule or function
	// parts are what it may be made of. If it is open, it may hold anything else too.
	parts []starlark.Value
	open  bool
	// outputs are the attributes of a rule that declare files.
	outputs []string
	err     error // why a macro of this repository cannot be called
}

func (r *Reader) stub(name string) starlark.Value {
	if name == "struct" {
		return starlark.NewBuiltin(name, starlarkstruct.Make)
	}
	return &vague{reader: r, kind: name, open: true}
}

func (v *vague) Name() string                                     { return v.kind }
func (*vague) Type() string                                       { return "select" }
func (*vague) Freeze()                                            {}
func (*vague) Hash() (uint32, error)                              { return 0, nil }
func (*vague) AttrNames() []string                                { return nil }
func (v *vague) Len() int                                         { return len(v.strings()) }
func (v *vague) Index(int) starlark.Value                         { return v }
func (v *vague) Slice(_, _, _ int) starlark.Value                 { return v }
func (*vague) SetKey(_, _ starlark.Value) error                   { return nil }
func (v *vague) Iterate() starlark.Iterator                       { return list(v.strings()).Iterate() }
func (v *vague) Get(starlark.Value) (starlark.Value, bool, error) { return v, true, nil }
func (v *vague) strings() []string                                { return v.reader.strings(v) }

func (v *vague) Truth() starlark.Bool {
	v.reader.asked = v.reader.asked || v.open
	return starlark.Bool(v.reader.answer || !v.open)
}

func (v *vague) String() string {
	if texts := v.strings(); len(texts) == 1 {
		return texts[0]
	}
	return Unknown
}

func (v *vague) Attr(name string) (starlark.Value, error) {
	if v.kind == "native" {
		return v.reader.stub(name), nil
	}
	return &vague{reader: v.reader, kind: v.kind + "." + name, parts: v.parts, open: true, err: v.err}, nil
}

// Items serves **kwargs, which may bring any deps.
func (v *vague) Items() (items []starlark.Tuple) {
	for _, part := range v.parts {
		if dict, ok := part.(starlark.IterableMapping); ok {
			items = append(items, dict.Items()...)
		}
	}
	if v.open {
		items = append(items, starlark.Tuple{starlark.String(Unknown), starlark.String(Unknown)})
	}
	return items
}

func (v *vague) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	text, isText := other.(starlark.String)
	switch {
	case op == syntax.PLUS && isText && side == starlark.Left:
		return starlark.String(v.String()) + text, nil
	case op == syntax.PLUS && isText:
		return text + starlark.String(v.String()), nil
	}
	return &vague{reader: v.reader, parts: []starlark.Value{v, other}}, nil
}

func (v *vague) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	r, named := v.reader, starlark.StringDict{}
	for _, pair := range kwargs {
		named[string(pair[0].(starlark.String))] = pair[1]
	}
	arg := func(i int, name string) starlark.Value {
		if i < len(args) {
			return args[i]
		}
		return named[name]
	}
	result := &vague{reader: r}
	switch dict, isDict := arg(0, "x").(*starlark.Dict); {
	case v.err != nil:
		return nil, v.err
	case v.kind == "glob":
		return list(r.pkg.Glob(r.strings(arg(0, "include")), r.strings(arg(1, "exclude")))), nil
	case v.kind == "package_name":
		return starlark.String(r.pkg.Path), nil
	case v.kind == "Label":
		result.parts = []starlark.Value{absolute(arg(0, "input"), thread.CallFrame(1).Pos.Filename())}
	case v.kind == "rule":
		result.open, result.outputs = true, outputAttrs(named["attrs"])
	case v.kind == "attr.output" || v.kind == "attr.output_list":
		result.kind = "output"
	case isDict && (v.kind == "select" || v.kind == "selects.with_or"):
		for _, arm := range dict.Items() {
			result.parts = append(result.parts, arm[1])
		}
	case thread == r.thread && (named.Has("name") || named.Has("srcs") || v.kind == "package" || v.kind == "exports_files"):
		named[""] = args
		r.record(v, named, thread.CallStackDepth() > 2)
		return starlark.None, nil
	default:
		// A function that is given lists, such as if_cuda, chooses among them. Any other may return anything.
		result.parts = slices.Concat(v.parts, args)
		for _, pair := range kwargs {
			result.parts = append(result.parts, pair[1])
		}
		result.open = v.parts != nil || !slices.ContainsFunc(result.parts, func(part starlark.Value) bool {
			_, isCollection := part.(starlark.Iterable)
			return isCollection
		})
	}
	return result, nil
}

// record adds to the call of the same name, which the other answer to a condition may have made.
func (r *Reader) record(rule *vague, named starlark.StringDict, inMacro bool) {
	name, _ := starlark.AsString(named["name"])
	call := r.named[name]
	if call == nil || name == "" {
		call = &Call{Kind: rule.kind, Attrs: make(map[string][]string, len(named)), InMacro: inMacro}
		r.calls, r.named[name] = append(r.calls, call), call
	}
	for _, attr := range named.Keys() {
		texts := r.strings(named[attr])
		if attr == Unknown {
			attr = "deps"
		} else if slices.Contains(rule.outputs, attr) {
			attr = "outs"
		}
		if call.Attrs[attr] != nil {
			texts = graph.Unique(call.Attrs[attr], texts)
		}
		call.Attrs[attr] = texts
	}
}

// strings returns the strings in a value, however deep. A list may hold itself, so the budget bounds the search.
func (r *Reader) strings(value starlark.Value) (texts []string) {
	for queue := []starlark.Value{value}; len(queue) > 0 && r.thread.Steps < maxSteps; queue = queue[1:] {
		waiting := len(queue)
		switch value := queue[0].(type) {
		case starlark.String:
			texts = append(texts, string(value))
		case starlark.Bool, starlark.Int:
			texts = append(texts, value.String())
		case *vague:
			if queue = append(queue, value.parts...); value.open {
				texts = append(texts, Unknown)
			}
		case *starlark.Dict:
			queue = append(queue, slices.Concat(value.Items()...)...)
		case *starlark.List, starlark.Tuple:
			queue = slices.AppendSeq(queue, starlark.Elements(value.(starlark.Iterable)))
		}
		r.thread.Steps += uint64(len(queue) - waiting)
	}
	return texts
}

func list(texts []string) *starlark.List {
	values := make([]starlark.Value, len(texts))
	for i, text := range texts {
		values[i] = starlark.String(text)
	}
	return starlark.NewList(values)
}

// absolute resolves a label against the .bzl file that names it.
func absolute(value starlark.Value, file string) starlark.Value {
	text, _ := starlark.AsString(value)
	pkg, _, inModule := strings.Cut(strings.TrimPrefix(file, "//"), ":")
	if l, err := label.Parse(text); err == nil && l.Relative && inModule {
		return starlark.String(l.Abs("", pkg).String())
	}
	return value
}

func outputAttrs(attrs starlark.Value) (names []string) {
	if dict, ok := attrs.(starlark.IterableMapping); ok {
		for _, item := range dict.Items() {
			if v, ok := item[1].(*vague); ok && v.kind == "output" {
				name, _ := starlark.AsString(item[0])
				names = append(names, name)
			}
		}
	}
	return names
}
