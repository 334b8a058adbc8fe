package nvcc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/lazy"
)

// options is a target's copts, sorted by who should see them. nvcc runs its steps through a shell and
// splits values at commas, so whatever can hold arbitrary text goes around it.
type options struct {
	nvcc       []string
	preprocess []string
	host       []string
}

// nvcc's spellings of the preprocessor's options, and gcc's.
var preprocessorOptions = []struct{ long, short string }{
	{"--define-macro", "-D"},
	{"--undefine-macro", "-U"},
	{"--include-path", "-I"},
	{"--system-include", "-isystem"},
	{"--pre-include", "-include"},
	{"-imacros", "-imacros"},
	{"-iquote", "-iquote"},
	{"-idirafter", "-idirafter"},
}

// The values of nvcc's own -Werror. With any other, or none, it is the host compiler's.
var werrorKinds = lazy.Regexp(`^((all-warnings|cross-execution-space-call|reorder|default-stream-launch|` +
	`missing-launch-bounds|ext-lambda-captures-this|deprecated-declarations)(,|$))+$`)

// The options whose value is an option for another tool, and so must not be read as one of nvcc's.
var forwardingOptions = []string{"-Xptxas", "--ptxas-options", "-Xnvlink", "--nvlink-options", "-Xfatbin", "-Xcudafe", "-Xcicc"}

var threadsOption = lazy.Regexp(`^(-t|--threads)(=?\d+)?$`)

func sortOptions(copts []string) (options, error) {
	var sorted options
	for len(copts) > 0 {
		option := copts[0]
		value, used := valueOf(copts, "-Xcompiler", "--compiler-options")
		switch {
		case used > 0:
			sorted.addHost(splitHostOptions(value))
		case slices.Contains(forwardingOptions, option):
			used = 2
			if len(copts) > 1 {
				sorted.nvcc = append(sorted.nvcc, option, protectList(copts[1]))
			}
		case isForwardedInline(option):
			used = 1
			sorted.nvcc = append(sorted.nvcc, protectList(option))
		case threadsOption().MatchString(option):
			// Every arch is an action already, and nvcc refuses this option with --dryrun.
			used = 1
			if option == "-t" || option == "--threads" {
				used = 2
			}
		case isHostWerror(copts):
			used = 1
			sorted.host = append(sorted.host, option)
		default:
			var flags []string
			if flags, used = preprocessorOption(copts); used > 0 {
				sorted.preprocess = append(sorted.preprocess, flags...)
			} else {
				used = 1
				sorted.nvcc = append(sorted.nvcc, protect(option, ","))
			}
		}
		if used > len(copts) {
			return options{}, fmt.Errorf("the last of the copts, %s, needs a value", option)
		}
		copts = copts[used:]
	}
	return sorted, nil
}

// addHost keeps forced includes from the host compiler's second run, whose text has them already.
func (o *options) addHost(flags []string) {
	if n := len(o.host); n > 0 && isForcedInclude(o.host[n-1]) { // As in -Xcompiler -include -Xcompiler FILE.
		o.host, flags = o.host[:n-1], slices.Concat(o.host[n-1:], flags)
	}
	for ; len(flags) > 0; flags = flags[1:] {
		if isForcedInclude(flags[0]) && len(flags) > 1 {
			o.preprocess, flags = append(o.preprocess, flags[:2]...), flags[1:]
		} else {
			o.host = append(o.host, flags[0])
		}
	}
}

func isForcedInclude(flag string) bool { return flag == "-include" || flag == "-imacros" }

// spendForcedIncludes answers each -include of flags, which cannot be taken back, with an -imacros. That is read
// first and keeps only the file's macros, so the include guard then leaves nothing to include.
func spendForcedIncludes(flags []string) []string {
	var answers []string
	for ; len(flags) > 0; flags = flags[1:] {
		file, used := valueOf(flags, "-include", "--include")
		if rest, joined := strings.CutPrefix(flags[0], "-include"); used == 0 && joined && !strings.HasPrefix(rest, "-") {
			file = rest
		}
		if file != "" {
			answers = append(answers, "-imacros", file)
		}
	}
	return answers
}

func isForwardedInline(option string) bool {
	name, _, hasValue := strings.Cut(option, "=")
	return hasValue && slices.Contains(forwardingOptions, name)
}

// protectList leaves the commas and spaces by which nvcc lets one value hold several options.
func protectList(value string) string { return protect(value, ", ") }

// ptxasOptions returns nvcc's options for ptxasopts. A comma inside one, as in --entry=a,b, stays in it.
func ptxasOptions(ptxasOpts []string) []string {
	var flags []string
	for _, word := range ptxasOpts {
		for _, option := range splitOptions(word, commaBoundary()) {
			flags = append(flags, "-Xptxas="+protect(option, ""))
		}
	}
	return flags
}

// valueOf reads "NAME VALUE" or "NAME=VALUE" from the front of args. It returns how many words that takes, or 0.
func valueOf(args []string, names ...string) (value string, used int) {
	for _, name := range names {
		if args[0] == name {
			if len(args) > 1 {
				value = args[1]
			}
			return value, 2
		}
		if value, ok := strings.CutPrefix(args[0], name+"="); ok {
			return value, 1
		}
	}
	return "", 0
}

func preprocessorOption(args []string) (flags []string, used int) {
	for _, option := range preprocessorOptions {
		if value, used := valueOf(args, option.long, option.short); used > 0 {
			return []string{option.short, value}, used
		}
		if value, ok := strings.CutPrefix(args[0], option.short); ok {
			return []string{option.short, value}, 1
		}
	}
	return nil, 0
}

func isHostWerror(args []string) bool {
	value, used := valueOf(args, "-Werror")
	return used > 0 && !werrorKinds().MatchString(value)
}

var (
	commaBoundary        = lazy.Regexp(`,+(--?[A-Za-z])`)
	commaOrSpaceBoundary = lazy.Regexp(`[, ]+(--?[A-Za-z])`)
)

// splitOptions splits a value only where another option starts, so that "-Wall,-Wextra" is two
// options, and "-fsanitize=address,undefined" and "-DF=f(1,2)" are one each.
func splitOptions(value string, boundary *regexp.Regexp) []string {
	return strings.FieldsFunc(boundary.ReplaceAllString(value, "\x00$1"), func(r rune) bool { return r == 0 })
}

// splitHostOptions splits an -Xcompiler value.
func splitHostOptions(value string) []string {
	value = strings.TrimLeft(value, ", ")
	if strings.HasPrefix(value, "-Wa,") || strings.HasPrefix(value, "-Wp,") {
		return []string{value}
	}
	var flags []string
	for _, option := range splitOptions(value, commaOrSpaceBoundary()) {
		if match := separateValue().FindStringSubmatch(option); match != nil {
			flags = append(flags, match[1:]...)
		} else {
			flags = append(flags, option)
		}
	}
	return flags
}

// separateValue matches a host option whose value is the next word, as in "-isystem,dir" or "--param a=1".
var separateValue = lazy.Regexp(`(?s)^(-[DUI]|-isystem|-iquote|-idirafter|-include|-imacros|--param|--sysroot|-target)[, ]+(.+)$`)

var standardAliases = map[string]string{"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}

// hostStandard returns the host compiler's last -std as nvcc spells it, or "".
// nvcc does not look for it, and would parse the host's headers by the wrong standard.
func hostStandard(hostFlags []string) string {
	for _, flag := range slices.Backward(hostFlags) {
		if year, ok := standardYear(flag); ok {
			return "c++" + year
		}
	}
	return ""
}

var standardFlag = lazy.Regexp(`^--?std=(?:c|gnu)\+\+(\w+)$`)

func standardYear(flag string) (string, bool) {
	match := standardFlag().FindStringSubmatch(flag)
	if match == nil {
		return "", false
	}
	if year, ok := standardAliases[match[1]]; ok {
		return year, true
	}
	return match[1], true
}

func setsStandard(nvccOptions []string) bool {
	return slices.ContainsFunc(nvccOptions, func(option string) bool {
		_, used := valueOf([]string{option}, "-std", "--std")
		return used > 0
	})
}
