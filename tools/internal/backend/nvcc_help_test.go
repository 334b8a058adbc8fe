package backend_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A helpEntry is one option of `nvcc --help`, with a value that is not its default if it takes one.
type helpEntry struct {
	long, short string
	value       []string
}

var (
	helpHeading   = regexp.MustCompile(`(?m)^(--[\w-]+)(.*?)\s*\(?(--?[\w-]+)\)?\s*$`)
	allowedValues = regexp.MustCompile(`Allowed values for this option:\s+((?:'[^']*',?\s*)+)`)
	defaultValue  = regexp.MustCompile(`Default value:\s+'?(\w+)`)
)

// sampleValues are for the options whose help lists none, and that a number does not suit.
var sampleValues = map[string]string{
	"--compiler-options": "-Wall", "--ptxas-options": "-v", "--std": "c++20", "--x": "cu", "--machine": "64", "--optimization-info": "inline",
	"--Werror": "all-warnings", "--split-compile-extended": "2", "--Ofast-compile": "max", "--sanitize": "memcheck",
	"--fdevice-sanitize": "memcheck",
}

func readHelp(t *testing.T, nvcc string) (entries []helpEntry) {
	t.Helper()
	help := run(t, nvcc, "--help")
	bodies := helpHeading.Split(help, -1)[1:]
	for i, match := range helpHeading.FindAllStringSubmatch(help, -1) {
		entry := helpEntry{long: match[1], short: match[3]}
		if sample, ok := sampleValues[entry.long]; ok {
			entry.value = []string{sample}
		} else if strings.Contains(match[2], "{true|false}") || allowedValues.MatchString(bodies[i]) {
			values := []string{"false", "true"}
			if allowed := allowedValues.FindStringSubmatch(bodies[i]); allowed != nil {
				values = strings.FieldsFunc(allowed[1], func(r rune) bool { return strings.ContainsRune("', \n", r) })
			}
			if byDefault := defaultValue.FindStringSubmatch(bodies[i]); byDefault != nil && len(values) > 1 {
				values = slices.DeleteFunc(values, func(value string) bool { return value == byDefault[1] })
			}
			entry.value = values[len(values)-1:]
		} else if strings.TrimSpace(match[2]) != "" {
			entry.value = []string{"32"}
		}
		entries = append(entries, entry)
	}
	if len(entries) < 100 || len(entries) != strings.Count(help, "\n--") {
		t.Fatalf("read %d options of %d", len(entries), strings.Count(help, "\n--"))
	}
	return entries
}

// withoutEffectOnThePlan has the options that reach nvcc, and may change none of the commands that it runs for a plain compile.
var withoutEffectOnThePlan = []string{
	"--dopt", "--gen-opt-lto", "--split-compile-extended", // They need -G, or link-time optimisation.
	"--skip-ptx-semantics-check",                                      // It needs an arch that has only PTX.
	"--Wno-deprecated-gpu-targets",                                    // The warning is the driver's own.
	"--display-error-number", "--device-entity-has-hidden-visibility", // The value is the default, in some versions.
}

func TestEveryOptionOfNVCC(t *testing.T) {
	described := map[string]options.Description{}
	for _, d := range options.Describe() {
		for _, name := range d.Names {
			described[name] = d
		}
	}
	clang := compilers(t, options.Clang)[0]
	for _, nvcc := range compilers(t, options.NVCC) {
		t.Run(nvcc.String(), func(t *testing.T) {
			if nvcc.version > "13.2" {
				t.Skip("the table has not been compared with this version")
			}
			plan := func(c compiler, copts ...string) (string, error) {
				opened, request, err := c.open(t, map[options.Origin][]string{options.Copts: copts}, "compute_80:sm_80")
				if err != nil {
					return "", err
				}
				steps, err := opened.Plan(request)
				return spell(steps), err
			}
			plain, _ := plan(nvcc)
			for _, entry := range readHelp(t, nvcc.path) {
				d, inTable := described[entry.long]
				for _, name := range []string{entry.long, entry.short} {
					checkSpelling(t, nvcc, clang, d, append([]string{name}, entry.value...))
				}
				if d.Ignored != "" || d.Refused != "" || entry.long == "--options-file" {
					continue
				}
				if !inTable && !strings.HasSuffix(entry.long, "define-macro") {
					t.Errorf("the table lacks %s", entry.long)
				}
				got, err := plan(nvcc, append([]string{entry.long}, entry.value...)...)
				if unchanged := got == plain; err != nil || unchanged && !slices.Contains(withoutEffectOnThePlan, entry.long) {
					t.Errorf("%s %v: the plan is unchanged: %t, with the error %v", entry.long, entry.value, unchanged, err)
				}
			}
		})
	}
}

// checkSpelling wants each compiler to take an option, unless the documentation says that it is ignored or refused.
func checkSpelling(t *testing.T, nvcc, clang compiler, d options.Description, words []string) {
	t.Helper()
	for _, c := range []compiler{nvcc, clang} {
		parser := options.Parser{Compiler: c.kind, ReadFile: func(string) ([]byte, error) { return []byte("-DA"), nil }}
		parsed, err := parser.Parse(map[options.Origin][]string{options.Copts: words})
		mayRefuse := d.Refused != "" || c == clang && d.Names != nil && !d.Same && d.Ignored == ""
		mayDrop := d.Ignored != "" || c == clang && slices.ContainsFunc(d.Clang, func(text string) bool { return strings.HasSuffix(text, "nothing") })
		switch {
		case err != nil && (!mayRefuse || !strings.Contains(err.Error(), words[0])):
			t.Errorf("%s, %v: %v", c.kind, words, err)
		case err == nil && d.Refused != "":
			t.Errorf("%s takes %v, which is documented as refused", c.kind, words)
		case err == nil && len(parsed) == 0 && !mayDrop:
			t.Errorf("%s drops %v in silence", c.kind, words)
		case len(parsed) > 0 && d.Ignored != "":
			t.Errorf("%s takes %v, which is documented as ignored", c.kind, words)
		}
	}
}
