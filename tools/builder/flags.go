package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend/clang"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/backend/nvcc"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// list declares a flag that may be repeated.
func list(flags *flag.FlagSet, name, usage string) *[]string {
	var values []string
	flags.Func(name, usage, func(value string) error {
		values = append(values, value)
		return nil
	})
	return &values
}

// pairs declares a flag that may be repeated, and whose value is a key, a tab and any text.
func pairs(flags *flag.FlagSet, name, usage string, add func(key, text string)) {
	flags.Func(name, usage, func(value string) error {
		key, text, found := strings.Cut(value, "\t")
		if !found {
			return fmt.Errorf("%q has no tab", value)
		}
		add(key, text)
		return nil
	})
}

// fields splits a value whose parts are separated by tabs, which no label or path holds.
func fields(value string, count int) ([]string, error) {
	parts := strings.Split(value, "\t")
	if len(parts) != count {
		return nil, fmt.Errorf("%q does not have %d parts", value, count)
	}
	return parts, nil
}

// optionalOutput is Output for a flag that may be empty.
func (j *job) optionalOutput(path string) string {
	if path == "" {
		return ""
	}
	return j.Output(path)
}

// backendFlags select the CUDA compiler.
type backendFlags struct {
	name   options.Compiler
	config backend.Config
}

func declareBackend(flags *flag.FlagSet) *backendFlags {
	b := &backendFlags{config: backend.Config{Tools: map[string]string{}}}
	flags.StringVar((*string)(&b.name), "backend", "", "nvcc or clang")
	flags.StringVar(&b.config.ToolkitVersion, "toolkit-version", "", "the toolkit's version")
	pairs(flags, "tool", "a name, a tab and a path", func(name, path string) { b.config.Tools[name] = path })
	return b
}

func (b *backendFlags) open(j *job) (backend.Backend, error) {
	switch b.name {
	case options.Clang:
		return b.clang(j)
	case options.NVCC:
		return b.nvcc(j), nil
	default:
		return nil, fmt.Errorf("there is no back end called %q", b.name)
	}
}

func (b *backendFlags) clang(j *job) (*clang.Driver, error) {
	b.config.Action = j.Action
	return clang.New(b.config)
}

func (b *backendFlags) nvcc(j *job) *nvcc.Compiler {
	b.config.Action = j.Action
	return nvcc.New(b.config)
}

// unitFlags name one source.
type unitFlags struct {
	path, name *string
}

func declareUnit(flags *flag.FlagSet) unitFlags {
	return unitFlags{
		path: flags.String("source", "", "the source's path"),
		name: flags.String("source-name", "", "its path without the configuration's directory"),
	}
}

func (u unitFlags) unit(j *job) unit.Unit {
	return unit.Unit{Label: j.label, Source: *u.name}
}

func declarePrecompiled(flags *flag.FlagSet) *backend.Precompiled {
	var header backend.Precompiled
	flags.StringVar(&header.Header, "pch", "", "a precompiled header")
	flags.StringVar(&header.Facts, "pch-facts", "", "what it stands for")
	return &header
}

// sideName is for messages. side is "host", or a virtual arch.
func sideName(side string) string {
	if side == "host" {
		return "on the host side"
	}
	return "on the device side (" + side + ")"
}
