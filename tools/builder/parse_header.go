package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/nvcc"
)

// parseHeaderVerb compiles a source that only includes one header, as far as it takes to find its errors.
func parseHeaderVerb(flags *flag.FlagSet) func(*job) error {
	side, header := declareSide(flags), declareUnit(flags)
	tool := flags.String("front-end", "", "cudafe++ or cicc")
	step := flags.String("front-end-step", "", "the plan's flags for it")

	return func(j *job) error {
		// Given the header itself, compilers warn of #pragma once and of all that it does not use.
		source := j.Scratch("alone.cu")
		err := os.WriteFile(source, nil, 0o666)
		if err != nil {
			return err
		}
		if side.compiler.selected() {
			err = runSide(j, side, source, "-include", *header.path, "-fsyntax-only", "-Wno-unused-function")
		} else {
			err = parseWithNVCC(j, side, *header.path, *step, nvcc.FrontEnd{Tool: *tool, Unit: header.unit(j), Source: source})
		}
		if errors.Is(err, action.ErrReported) {
			return fmt.Errorf("%s does not compile alone %s. Fix the error above, or add the #include that it lacks. "+
				"If it is not meant to stand alone, move it to textual_hdrs", *header.name, side)
		} else if err != nil {
			return err
		}
		return errors.Join(side.headers.writeUnused(j, *header.path), os.WriteFile(j.Output(j.output), nil, 0o666))
	}
}

func runSide(j *job, side sideFlags, source string, more ...string) error {
	args, err := side.args(j, source, more...)
	if err != nil {
		return err
	}
	return side.withCommand(j, args, j.Run)
}

func parseWithNVCC(j *job, side sideFlags, header, step string, front nvcc.FrontEnd) (err error) {
	front.Text = j.Scratch("alone.ii")
	if front.Flags, err = facts.ReadFlags(step); err != nil {
		return err
	}
	if err := runSide(j, side, front.Source, "-include", header, "-o", front.Text); err != nil {
		return err
	}
	if side.isHost() {
		return front.GenerateHost(j.Action, j.Scratch("alone.cpp"))
	}
	return front.GenerateDevice(j.Action, *side.compiler.libdevice, nvcc.DeviceOutputs{PTX: j.Scratch("alone.ptx")})
}
