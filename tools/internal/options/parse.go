package options

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Parser reads the options of one target.
type Parser struct {
	Compiler Compiler
	// ReadFile reads a file of options. If it is nil, no such file is opened and the option stays as it is.
	ReadFile func(path string) ([]byte, error)
	// Notices grows by a sentence for each option that the user may expect to do something, and that does not.
	Notices []string

	origin Origin
	parsed List
	// depth counts the files of options that are open.
	depth int
}

// Parse returns the options of all lists in the order of a command line.
func (p *Parser) Parse(lists map[Origin][]string) (List, error) {
	for origin := range lists {
		if !slices.Contains(order, origin) {
			return nil, fmt.Errorf("%q is not a list of options", origin)
		}
	}
	p.parsed = nil
	for _, p.origin = range order {
		parse := p.host
		if p.origin.IsForCUDACompiler() {
			parse = p.cuda
		} else if p.origin == PtxasOpts {
			parse = p.ptxasOpts
		}
		if err := parse(lists[p.origin]); err != nil {
			return nil, err
		}
	}
	return p.parsed, nil
}

// Split parses words for gcc or clang that no user wrote: the builder's own, or those that nvcc plans. It drops and refuses nothing.
func Split(words ...string) List {
	var list List
	for len(words) > 0 {
		option, _, length := hostOption(words)
		list, words = append(list, option), words[min(length, len(words)):]
	}
	return list
}

// hostOption reads the first option of gcc or clang. The row is nil if the table lacks it.
func hostOption(words []string) (option Option, r *row, length int) {
	m, found := hostTable().match(words)
	if !found {
		// A compile has no inputs among its options, so a word that is no option is a value.
		for length = 1; length < len(words) && isValue(words[length]); length++ {
		}
		return Option{Words: words[:length]}, nil, length
	}
	option = Option{Name: cmp.Or(m.row.as, m.row.firstName()), Value: m.value, Route: m.row.route, Trait: m.row.trait}
	if m.length > len(words) {
		option.Words = words
		return option, m.row, m.length
	}
	switch {
	case m.name == "-Xclang":
		m.length, option.Route = frontEndOption(words)
		fallthrough
	case option.Route != Macro && option.Route != Search && option.Route != Forced:
		option.Words = words[:m.length]
	default:
		option.Words = preprocessorWords(option)
	}
	return option, m.row, m.length
}

func isValue(word string) bool { return !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "@") }

func preprocessorWords(option Option) []string {
	if option.Route == Macro && option.Value != "" {
		return []string{option.Name + option.Value}
	}
	return []string{option.Name, option.Value}
}

// frontEndOption reads "-Xclang NAME" and any "-Xclang VALUE" after it. It goes where NAME alone would.
func frontEndOption(words []string) (length int, route Route) {
	for length = 2; length+1 < len(words) && words[length] == "-Xclang" && isValue(words[length+1]); length += 2 {
	}
	m, found := hostTable().match(words[1:2])
	if strings.HasPrefix(words[1], "-internal-") || found && m.name != "-m" && m.row.route >= BothSides && m.row.route <= Forced {
		return length, BothSides
	}
	return length, Host
}

func (p *Parser) add(option Option) {
	option.Origin = p.origin
	p.parsed = append(p.parsed, option)
}

// host parses words that are written for the host compiler.
func (p *Parser) host(words []string) error {
	return p.each(words, p.host, func(words []string) (int, error) {
		option, r, length := hostOption(words)
		if keep, err := p.admit(r, words, length); !keep {
			return length, err
		}
		p.add(option)
		return length, nil
	})
}

// each calls first until it has taken all words. It gives the words of an @FILE to all.
func (p *Parser) each(words []string, all func([]string) error, first func([]string) (int, error)) error {
	for len(words) > 0 {
		var err error
		length := 1
		if path, isFile := strings.CutPrefix(words[0], "@"); isFile && p.ReadFile != nil {
			err = p.file(path, all)
		} else {
			length, err = first(words)
		}
		if err != nil {
			return err
		}
		words = words[length:]
	}
	return nil
}

// admit deals with an option that is refused, that lacks its value, or that is ignored.
func (p *Parser) admit(r *row, words []string, length int) (bool, error) {
	switch {
	case p.Compiler == Clangd && r != nil && r.route == refused && length <= len(words):
		return false, nil
	case r != nil && r.route == refused:
		return false, fmt.Errorf("%s has %s, which the rules do not accept. %s", p.origin, words[0], r.reason)
	case length > len(words):
		return false, fmt.Errorf("the last option in %s, %s, needs a value", p.origin, words[0])
	case r != nil && r.route == ignored:
		if r.notice {
			p.Notices = append(p.Notices, fmt.Sprintf("%s in %s has no effect: %s", strings.Join(words[:length], " "), p.origin, r.reason))
		}
		return false, nil
	}
	return true, nil
}

// deepestFile stops a file of options that names itself.
const deepestFile = 16

func (p *Parser) file(path string, parse func([]string) error) error {
	if p.depth++; p.depth > deepestFile {
		return fmt.Errorf("%s names the file of options %s, which includes itself", p.origin, path)
	}
	defer func() { p.depth-- }()
	text, err := p.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s names a file of options that cannot be read (%w). "+
			"List it in additional_compiler_inputs, and name it with $(execpath LABEL)", p.origin, err)
	}
	words, err := ResponseFileWords(string(text))
	if err != nil {
		return fmt.Errorf("the file of options %s %w", path, err)
	}
	return parse(words)
}
