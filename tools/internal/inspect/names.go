package inspect

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// A short symbol can refer to its own parts so often that its name has exponential length.
	maxNameLengthLog2 = 16
	// The demangler recurses as deeply as the symbol is long.
	maxSymbolLength = 16 << 10
)

// To keep the static kernels of two sources apart in a device link, nvcc puts the source's id ahead of
// the symbol and clang puts it behind.
var (
	nvccStaticPrefix  = regexp.MustCompile(`^__nv_static_([0-9]{1,4})_`)
	clangStaticSuffix = regexp.MustCompile(`(__intern__|\.intern\.)[0-9a-f]+$`)
)

func withoutSourceID(symbol string) string {
	if match := nvccStaticPrefix.FindStringSubmatch(symbol); match != nil {
		idLength, _ := strconv.Atoi(match[1])
		if end := len(match[0]) + idLength + len("_"); end < len(symbol) {
			return symbol[end:]
		}
	}
	return clangStaticSuffix.ReplaceAllString(symbol, "")
}

// fullName returns the kernel's signature without its "void", or the symbol if that is not a C++ one.
func fullName(symbol string, options ...demangle.Option) (name string) {
	if len(symbol) > maxSymbolLength {
		return symbol
	}
	// The demangler passes on a panic that is not one of its own errors.
	defer func() {
		if recover() != nil {
			name = symbol
		}
	}()
	options = append(options, demangle.NoRust, demangle.MaxLength(maxNameLengthLog2))
	return strings.TrimPrefix(demangle.Filter(withoutSourceID(symbol), options...), "void ")
}

var qualifier = regexp.MustCompile(`(\w+|\(anonymous namespace\))::`)

// shortName gives up the parameters, the namespaces of the template arguments, the kernel's inner
// namespaces and the end, in that order, until the name fits.
func shortName(kernel kernelReport, width int) string {
	if len(kernel.Name) <= width {
		return kernel.Name
	}
	name := fullName(kernel.Symbol, demangle.NoParams)
	if len(name) <= width {
		return name
	}
	function, arguments, isTemplate := strings.Cut(name, "<")
	ending := "..."
	if isTemplate {
		arguments = "<" + strings.ReplaceAll(qualifier.ReplaceAllString(arguments, ""), " >", ">")
		ending = "...>"
	}
	if scopes := strings.Split(function, "::"); len(scopes) > 2 && len(function+arguments) > width {
		function = scopes[0] + "::...::" + scopes[len(scopes)-1]
	}
	if name = function + arguments; len(name) > width {
		name = strings.ToValidUTF8(name[:width-len(ending)], "") + ending
	}
	return name
}
