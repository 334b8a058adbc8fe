package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/warnings"
)

// holdingMessages keeps what work prints in the file for one side, if there is one and the work succeeds.
func (j *job) holdingMessages(side int, work func() error) error {
	if side >= len(*j.messageFiles) {
		return work()
	}
	var held bytes.Buffer
	stderr := j.Stderr
	if !j.Verbose {
		j.Stderr = &held
	}
	err := work()
	j.Stderr = stderr
	if err != nil {
		fmt.Fprint(stderr, &held)
		return err
	}
	return os.WriteFile(j.Output((*j.messageFiles)[side]), held.Bytes(), 0o666)
}

// holding is holdingMessages for a whole verb that works on one side.
func holding(v verb) verb {
	return func(flags *flag.FlagSet) func(*job) error {
		perform := v(flags)
		return func(j *job) error { return j.holdingMessages(0, func() error { return perform(j) }) }
	}
}

// printHeld prints the files that holdingMessages wrote. Each value is a step, a side and a path.
func printHeld(j *job, values []string) error {
	var outputs []warnings.Output
	for _, value := range values {
		parts, err := fields(value, 3)
		if err != nil {
			return err
		}
		text, err := os.ReadFile(parts[2])
		if err != nil {
			return err
		}
		outputs = append(outputs, warnings.Output{Step: parts[0], Side: parts[1], Text: string(text)})
	}
	fmt.Fprint(j.Stderr, warnings.Merge(outputs))
	return nil
}
