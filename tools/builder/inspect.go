package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/inspect"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/text"
)

// inspectVerb does the work of a cuda_inspect_test. Its main output is empty if the test is to pass.
func inspectVerb(flags *flag.FlagSet) func(*job) error {
	input := flags.String("input", "", "the file to judge, or a directory")
	member := flags.String("member", "", "the file in that directory")
	name := flags.String("name", "", "what to call the file")
	tables := flags.String("tables", "", "where to write inspect's tables")
	fullTables := flags.String("full", "", "where to write those of --full")
	json := flags.String("json", "", "where to write the report")
	natively, runs := list(flags, "runs-natively-on", "a compute capability"), list(flags, "runs-on", "a compute capability")
	optional := list(flags, "optional", "a target that may lack those")
	most := flags.String("max-device-code", "", "a size")
	forbidSpills := flags.Bool("forbid-spills", false, "no kernel may spill")
	baseline := flags.String("baseline", "", "a stored report")
	failOn := list(flags, "fail-on", "what may not grow from that")

	return func(j *job) error {
		path := filepath.Join(*input, *member)
		if _, err := os.Stat(path); err != nil && *member != "" {
			held, _ := filepath.Glob(filepath.Join(*input, "*"))
			return fmt.Errorf("file is %q, and the directory has only %s", *member, strings.ReplaceAll(strings.Join(held, ", "), *input+"/", ""))
		}
		report, err := inspect.LoadAs(path, filepath.Join(*name, *member))
		if err != nil {
			return err
		}
		broken, err := report.Check(inspect.Limits{
			RunsNativelyOn: *natively, RunsOn: *runs, OptionalTargets: *optional, MaxDeviceCode: *most, ForbidSpills: *forbidSpills,
		})
		if err != nil {
			return err
		}
		var summary, full, stored, failures bytes.Buffer
		report.WriteTables(&summary, false)
		report.WriteTables(&full, true)
		if *baseline != "" {
			// Even an unreadable baseline only fails the test, so that the test can write it.
			older, err := inspect.Load(*baseline)
			if err == nil {
				summary.WriteString("\n")
				err = inspect.Compare(&summary, older, report, *failOn)
			}
			if err != nil {
				broken = append(broken, fmt.Sprintf("%v. To accept this build: bazel run %s -- --save %s", err, j.label, *baseline))
			}
		}
		for _, sentence := range broken {
			fmt.Fprintln(&failures, "FAILED:", text.Printable(sentence))
		}
		err = report.WriteJSON(&stored)
		for output, content := range map[string]*bytes.Buffer{*tables: &summary, *fullTables: &full, *json: &stored, j.output: &failures} {
			err = errors.Join(err, os.WriteFile(j.Output(output), content.Bytes(), 0o666))
		}
		return err
	}
}
