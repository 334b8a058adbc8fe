// Package nvcc splits nvcc's work into steps that run as separate actions.
//
// The flags of every step come from `nvcc --dryrun`, so they are what nvcc itself would use. Only file
// names, the module id and the source's path are ours.
package nvcc

import (
	"slices"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
)

// Compiler is the back end. Its tools are nvcc, cicc, cudafe, libdevice and cc, the C++ toolchain's compiler.
type Compiler struct{ backend.Config }

// New returns the back end.
func New(config backend.Config) *Compiler { return &Compiler{config} }

// Preprocess writes the text that the host compiler's preprocessor makes, as nvcc does.
func (c *Compiler) Preprocess(p backend.Preprocessing) ([]string, error) {
	return c.WithPreprocessor(p.Reading, []string{"-o", p.Output}, c.Action.Run)
}

// WithPreprocessor implements backend.Backend.
func (c *Compiler) WithPreprocessor(r backend.Reading, args []string, use func(action.Command) error) ([]string, error) {
	err := c.withHostCompiler(r.Options(), slices.Concat(args, backend.DepfileFlags(c.Action), []string{r.Source}), func(command action.Command) error {
		command.Advise = adviseOnHostCompiler
		return use(command)
	})
	if err != nil {
		return nil, err
	}
	return backend.ReadDepfile(c.Action)
}

// ParseHeader runs the side's front end, since the preprocessor alone finds few errors.
func (c *Compiler) ParseHeader(r backend.Reading, check backend.HeaderCheck) ([]string, error) {
	text := backend.Preprocessed{Step: check.Next, Unit: check.Unit, Source: r.Source, Path: c.Action.Scratch("alone.ii")}
	read, err := c.WithPreprocessor(r, []string{"-include", check.Header, "-o", text.Path}, c.Action.Run)
	switch {
	case err != nil:
		return nil, err
	case check.IsHost:
		return read, c.runCudafe(text, c.Action.Scratch("alone.cpp"))
	}
	return read, c.GenerateDevice(backend.Device{Preprocessed: text, PTX: c.Action.Scratch("alone.ptx")})
}

// OwnDirectories implements backend.Backend. nvcc has only the toolkit's headers.
func (c *Compiler) OwnDirectories([]string) []string { return nil }

// WithoutOwnHeaders implements backend.Backend.
func (c *Compiler) WithoutOwnHeaders(files []string) []string { return files }

// adviseOnHostCompiler explains the toolkit's refusal of a host compiler or of its library.
func adviseOnHostCompiler(messages string) string {
	if strings.Contains(messages, "libc++ is not supported") {
		return "nvcc cannot compile against libc++, which the C++ toolchain uses. Compile with --@rules_fatbin//cuda:compiler=clang, " +
			"or make the toolchain use libstdc++: for toolchains_llvm, set stdlib = {\"\": \"stdc++\"} in llvm.toolchain"
	}
	if !strings.Contains(messages, "unsupported GNU version") && !strings.Contains(messages, "unsupported clang version") {
		return ""
	}
	return "the C++ toolchain's compiler is too new for this nvcc. Select an older one (--repo_env=CC=gcc-N), use a newer toolkit, " +
		"compile with --@rules_fatbin//cuda:compiler=clang, or try it anyway with --features=nvcc_allow_unsupported_compiler"
}
