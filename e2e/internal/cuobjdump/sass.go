package cuobjdump

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Listing holds instructions by arch ("sm_80") and then by function. An instruction is its text and its encoding.
type Listing map[string]map[string][]string

// SASS disassembles a fatbin, object or program, with names passed through Normalize. It takes about half a
// second per cubin. Where different functions of one arch share a name, the later ones get "#2", "#3" and so on.
func SASS(toolkit, file string) (Listing, error) {
	text, err := run(toolkit, "--dump-sass", file)
	if err != nil {
		return nil, err
	}
	return parseSASS(text), nil
}

var (
	functionHeading = regexp.MustCompile(`(?m)^\s*Function : `)
	// An instruction is 128 bits, and the second half of its encoding is on the next line.
	instruction = regexp.MustCompile(`(?m)^\s*/\*[0-9a-f]{4,}\*/\s+(.*?)\s*/\* (0x[0-9a-f]+) \*/(?:\n\s*/\* (0x[0-9a-f]+) \*/)?`)
)

func parseSASS(text string) Listing {
	bodies := map[[2]string][][]string{}
	for _, s := range splitSections(text) {
		for _, function := range functionHeading.Split(s.text, -1)[1:] {
			name, body, _ := strings.Cut(function, "\n")
			var code []string
			for _, m := range instruction.FindAllStringSubmatch(body, -1) {
				code = append(code, Normalize(strings.Join(strings.Fields(strings.Join(m[1:], " ")), " ")))
			}
			key := [2]string{s.image.String(), Normalize(strings.TrimSpace(name))}
			bodies[key] = append(bodies[key], code)
		}
	}
	listing := Listing{}
	for key, codes := range bodies {
		arch, name := key[0], key[1]
		if listing[arch] == nil {
			listing[arch] = map[string][]string{}
		}
		// Sorted, so that the order in which objects were linked does not show.
		slices.SortFunc(codes, slices.Compare)
		listing[arch][name] = codes[0]
		for i, code := range codes[1:] {
			listing[arch][fmt.Sprintf("%s#%d", name, i+2)] = code
		}
	}
	return listing
}

var (
	// nvcc gives the length of what holds the id: in a mangled name, or in its prefix for RDC's static symbols.
	nvccID  = regexp.MustCompile(`__nv_static_(\d+)_|(\d+)(_GLOBAL__N_|_INTERNAL)`)
	clangID = regexp.MustCompile(`(__(?:static|intern)__)[0-9a-f]+`)
)

// Normalize removes the per-source id that a compiler puts in the names of internal symbols, so that
// two builds of one source can be compared.
func Normalize(text string) string {
	var out strings.Builder
	for {
		m := nvccID.FindStringSubmatchIndex(text)
		if m == nil {
			return clangID.ReplaceAllString(out.String()+text, "${1}ID")
		}
		digits, replacement := m[2:4], "__nv_static_ID"
		start := m[1]
		if digits[0] < 0 {
			digits, replacement = m[4:6], text[m[6]:m[7]]+"ID"
			start = m[6]
		}
		length, err := strconv.Atoi(text[digits[0]:digits[1]])
		if err != nil || length > len(text)-start || start+length < m[1] {
			out.WriteString(text[:m[1]])
			text = text[m[1]:]
			continue
		}
		out.WriteString(text[:m[0]] + replacement)
		text = text[start+length:]
	}
}
