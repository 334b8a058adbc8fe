package options

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// cuda parses words that are written for nvcc or for clang.
func (p *Parser) cuda(words []string) error {
	return p.each(words, p.cuda, func(words []string) (int, error) {
		m, found := cudaTable().match(words)
		if !found {
			return p.notNVCCs(words)
		}
		if keep, err := p.admit(m.row, words, m.length); !keep {
			return m.length, err
		}
		switch name := m.row.firstName(); {
		case m.row.as != "":
			return m.length, p.host([]string{m.row.as, m.value})
		case name == hostOptions:
			inner, length := unwrap(words, m.row, splitHostOptions)
			return length, p.host(inner)
		case name == ptxasOptions:
			inner, length := unwrap(words, m.row, splitToolOptions)
			return length, p.tool(inner, Ptxas, false)
		case name == fatbinaryOptions:
			inner, length := unwrap(words, m.row, splitToolOptions)
			return length, p.tool(inner, Fatbinary, false)
		case name == optionsFile:
			return m.length, p.files(m.value, p.cuda)
		case name == xlaOptions:
			return m.length, p.cuda([]string{xlaOption(m.value)})
		case p.Compiler != NVCC:
			return m.length, p.respell(m)
		default:
			p.add(Option{Name: name, Value: m.value, Words: words[:m.length], Route: Driver, Trait: m.row.trait})
			return m.length, nil
		}
	})
}

// severalMacros matches "A,B" and "A=1,B=2", which nobody means as one macro, and not "TYPES=int,float".
var severalMacros = regexp.MustCompile(`^\w+(,|=[^("']*,\w+=([^=]|$))`)

// notNVCCs reads an option that nvcc's table lacks: one of the host compiler's, of clang's, or of a newer nvcc's.
func (p *Parser) notNVCCs(words []string) (int, error) {
	option, r, length := hostOption(words)
	if keep, err := p.admit(r, words, length); !keep {
		return length, err
	}
	switch {
	case p.Compiler == Clangd && isValue(words[0]):
		return length, nil
	case words[0] == "--x" || option.Words[0] == "-x" || strings.HasPrefix(words[0], "-x=") || strings.HasPrefix(words[0], "--x="):
		return 0, fmt.Errorf("%s has %s, but C++ sources always compile as CUDA here. Put plain C++ in a cc_library", p.origin, strings.Join(option.Words, " "))
	case isValue(words[0]):
		return 0, fmt.Errorf("%s has %q, which is neither an option nor the value of one. List a source in srcs", p.origin, words[0])
	case option.Route == Macro || option.Route == Search || option.Route == Forced:
		// nvcc also takes -isystem=DIR.
		if length == 1 {
			option.Value = strings.TrimPrefix(option.Value, "=")
		}
		option.Words = preprocessorWords(option)
		if option.Route == Macro && severalMacros.MatchString(option.Value) {
			return 0, fmt.Errorf("%s has %s, which only nvcc's own driver splits at the comma. Give each macro an option of its own", p.origin, option.Words[0])
		}
	case p.Compiler != NVCC || r == nil:
		option.Route = Driver
	}
	p.add(option)
	return length, nil
}

// unwrap returns the words inside a run of one option, since "-Xcompiler -include -Xcompiler FILE" is one option.
func unwrap(words []string, r *row, split func(string) []string) (inner []string, length int) {
	for length < len(words) {
		m, found := cudaTable().match(words[length:])
		if !found || m.row != r || length+m.length > len(words) {
			break
		}
		if strings.HasPrefix(m.name, "-Xcuda-") { // clang passes its value on as one word.
			inner = append(inner, m.value)
		} else {
			inner = append(inner, split(m.value)...)
		}
		length += m.length
	}
	return inner, length
}

func xlaOption(value string) string {
	// XLA's own wrapper knows this one by a name that nvcc has dropped.
	if value == "relaxed-constexpr" {
		return "--expt-relaxed-constexpr"
	}
	return "--" + value
}

func (p *Parser) files(paths string, parse func([]string) error) error {
	if p.ReadFile == nil {
		return nil
	}
	for path := range strings.SplitSeq(paths, ",") {
		if err := p.file(path, parse); err != nil {
			return err
		}
	}
	return nil
}

// respell adds what clang is given for one of nvcc's options.
func (p *Parser) respell(m match) error {
	values := []string{m.value}
	if m.row.firstName() == "--Werror" {
		values = strings.Split(m.value, ",")
	}
	for _, value := range values {
		s, found := m.row.clang[value]
		if !found {
			s, found = m.row.clang[anyValue]
		}
		if !found && p.Compiler != Clangd {
			return p.onlyNVCC(m, value)
		}
		if s.builder {
			p.add(Option{Name: m.row.firstName(), Value: value, Words: []string{m.name + "=" + value}, Route: Builder})
		}
		for _, part := range []struct {
			words string
			route Route
		}{{s.both, Driver}, {s.host, Host}, {s.device, Device}, {s.ptxas, Ptxas}, {s.fatbinary, Fatbinary}} {
			for word := range strings.FieldsSeq(part.words) {
				option, _, _ := hostOption([]string{strings.ReplaceAll(word, "%s", value)})
				if option.Route != Macro {
					option.Route = part.route
				}
				p.add(option)
			}
		}
	}
	return nil
}

func (p *Parser) onlyNVCC(m match, value string) error {
	const advice = "Put it in a select() on @rules_fatbin//cuda:compiler_is_nvcc"
	if m.row.clang == nil {
		return fmt.Errorf("%s has %s, which only nvcc knows. %s", p.origin, m.name, advice)
	}
	return fmt.Errorf("%s has %s=%s, but under clang its value must be one of: %s. %s",
		p.origin, m.name, value, strings.Join(slices.Sorted(maps.Keys(m.row.clang)), ", "), advice)
}

// ptxasOpts parses the attribute of that name. A comma inside an option, as in --entry=a,b, stays in it.
func (p *Parser) ptxasOpts(words []string) error {
	var split []string
	for _, word := range words {
		split = append(split, splitAtOptions(word, ",")...)
	}
	return p.tool(split, Ptxas, true)
}

// tool passes words on to ptxas, fatbinary or nvlink. Only files of options are opened here, since those
// tools run in another directory.
func (p *Parser) tool(words []string, route Route, checked bool) error {
	all := func(words []string) error { return p.tool(words, route, checked) }
	for len(words) > 0 {
		m, found := toolTable().match(words)
		length := 1
		switch {
		case found && m.row.firstName() == optionsFile && m.length <= len(words) && p.ReadFile != nil:
			if err := p.files(m.value, all); err != nil {
				return err
			}
			length = m.length
		case found && checked && m.row.route == refused:
			_, err := p.admit(m.row, words, m.length)
			return err
		default:
			for length < len(words) && isValue(words[length]) {
				length++
			}
			p.add(Option{Words: words[:length], Route: route})
		}
		words = words[length:]
	}
	return nil
}

// ForNvlink checks device_linkopts, and returns them without any -Xnvlink that was written for nvcc.
func ForNvlink(words []string) ([]string, error) {
	var plain []string
	for len(words) > 0 {
		inner, length := unwrap(words, cudaTable().exact["-Xnvlink"], splitToolOptions)
		if length == 0 {
			inner, length = words[:1], 1
		}
		plain, words = append(plain, inner...), words[length:]
	}
	p := Parser{origin: "device_linkopts"}
	err := p.tool(plain, Driver, true)
	return p.parsed.Words(), err
}
