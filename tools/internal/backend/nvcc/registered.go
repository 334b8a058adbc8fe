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
	registeredVariable = regexp.MustCompile(`^(?:Managed)?Variable\(\w+, __shadow_var\(([\w$]+),(.*)\), ([01]), \d+UL, [01], [01]\);`)
	registersModule    = regexp.MustCompile(`^(All|Binary|LinkedBinary)\(`)
)

// ReadHostSide implements backend.Backend.
func (c *Compiler) ReadHostSide(files backend.HostFiles) (backend.HostSide, error) {
	text, err := os.ReadFile(files.Stub)
	if err != nil {
		return backend.HostSide{}, err
	}
	registered, shadows, err := readStub(text)
	if err != nil {
		return backend.HostSide{}, err
	}
	object, err := elf.Open(files.Object)
	if err != nil {
		return backend.HostSide{}, err
	}
	defer object.Close()
	symbols, err := object.Symbols()
	if err != nil {
		return backend.HostSide{}, err
	}
	host := backend.HostSide{Registered: registered, UnregisteredKernels: unregisteredKernels(symbols)}
	if usesVariables(object, symbols) {
		host.UnregisteredVariables, err = c.unregisteredVariables(files.Text, symbols, shadows)
	}
	return host, err
}

// readStub returns the names that a stub registers, and the host's expression for each of its variables.
func readStub(text []byte) (registered, shadows []string, err error) {
	for _, call := range bytes.Split(text, []byte("__cudaRegister"))[1:] {
		call, _, _ = bytes.Cut(call, []byte("\n"))
		if kernel := registeredKernel(call); kernel != "" {
			registered = append(registered, kernel)
		} else if match := registeredVariable.FindSubmatch(call); match != nil {
			if string(match[3]) == "0" {
				shadows = append(shadows, string(match[2]))
				registered = append(registered, string(match[1]))
			}
		} else if !registersModule.Match(call) {
			return nil, nil, errors.New("its launch stub has a call of an unknown form: __cudaRegister" + string(call))
		}
	}
	return registered, shadows, nil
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

func unregisteredKernels(symbols []elf.Symbol) []string {
	var kernels []string
	for _, symbol := range symbols {
		if strings.HasPrefix(symbol.Name, "_ZZ") && strings.Contains(symbol.Name, unregisteredID) {
			kernels = append(kernels, kernelOf(symbol.Name))
		}
	}
	return kernels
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
