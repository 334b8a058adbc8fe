package nvcc

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// nvcc takes the list of kernels from the device side, in the launch stub. The stub specialises a wrapper for each
// instance of a kernel template. An instance that only the host side has gets the general wrapper, whose launch
// of a null pointer fails at run time. With a variable in it, each such instance leaves a symbol in the object.
const (
	wrapperPrefix  = "__wrapper__device_stub_"
	nullLaunch     = "::cudaLaunchKernel(0, 0, 0, 0, 0, 0);"
	unregisteredID = "__kernel_is_not_registered"
)

// markGeneralWrapper takes one line of what cudafe++ writes.
func markGeneralWrapper(line string) string {
	if !strings.Contains(line, nullLaunch) {
		return line
	}
	return strings.ReplaceAll(line, "{ "+nullLaunch+"}", "{ static volatile char "+unregisteredID+"; "+unregisteredID+" = "+unregisteredID+"; "+nullLaunch+"}")
}

var (
	// The kernel's name follows its address, and is followed by its limit of threads.
	afterAddress = regexp.MustCompile(`^, ([\w$]+), `)
	character    = regexp.MustCompile(`'(\\.|[^'\\])+'`)
	// After the name come the variable on the host, and whether another source defines it.
	registeredVariable = regexp.MustCompile(`^(?:Managed)?Variable\(\w+, __shadow_var\(([\w$]+),.*\), ([01]), \d+UL, [01], [01]\);`)
	registersModule    = regexp.MustCompile(`^(All|Binary|LinkedBinary)\(`)
)

// ReadHostSide implements backend.Backend.
func (c *Compiler) ReadHostSide(object, stub string) (backend.HostSide, error) {
	var host backend.HostSide
	text, err := os.ReadFile(stub)
	if err != nil {
		return host, err
	}
	for _, call := range bytes.Split(text, []byte("__cudaRegister"))[1:] {
		call, _, _ = bytes.Cut(call, []byte("\n"))
		if kernel := registeredKernel(call); kernel != "" {
			host.Registered = append(host.Registered, kernel)
		} else if match := registeredVariable.FindSubmatch(call); match != nil {
			if string(match[2]) == "0" {
				host.Registered = append(host.Registered, string(match[1]))
			}
		} else if !registersModule.Match(call) {
			return host, errors.New("its launch stub has a call of an unknown form: __cudaRegister" + string(call))
		}
	}
	host.Unregistered, err = unregisteredKernels(object)
	return host, err
}

// registeredKernel reads `Entry(handle, (ADDRESS), NAME, LIMIT)`, whose address and limit are expressions of any shape.
func registeredKernel(call []byte) string {
	arguments, isKernel := bytes.CutPrefix(call, []byte("Entry("))
	if !isKernel {
		return ""
	}
	arguments = character.ReplaceAll(arguments, nil)
	depth := 0
	for i, c := range arguments {
		switch c {
		case '(':
			depth++
		case ')':
			if depth--; depth > 0 {
				continue
			}
			if match := afterAddress.FindSubmatch(arguments[i+1:]); match != nil {
				return string(match[1])
			}
			return ""
		}
	}
	return ""
}

func unregisteredKernels(path string) ([]string, error) {
	object, err := elf.Open(path)
	if format := (*elf.FormatError)(nil); errors.As(err, &format) {
		return nil, nil // It is bitcode for the host's own link-time optimisation, and has no symbol table to ask.
	} else if err != nil {
		return nil, err
	}
	defer object.Close()
	symbols, err := object.Symbols()
	var kernels []string
	for _, symbol := range symbols {
		if strings.HasPrefix(symbol.Name, "_ZZ") && strings.Contains(symbol.Name, unregisteredID) {
			kernels = append(kernels, kernelOf(symbol.Name))
		}
	}
	return kernels, err
}

// kernelOf returns "k<int>" for the variable in the wrapper of that kernel.
func kernelOf(symbol string) string {
	name, err := demangle.ToAST(symbol)
	if qualified, ok := name.(*demangle.Qualified); ok && err == nil {
		if function, ok := qualified.Scope.(*demangle.Typed); ok {
			symbol = demangle.ASTToString(function.Name)
		}
	}
	return strings.Replace(symbol, wrapperPrefix, "", 1)
}
