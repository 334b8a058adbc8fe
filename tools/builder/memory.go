package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

// explainKill adds to the error of a killed tool what it worked on, and what to set. doing is the action's progress message.
func explainKill(err error, doing string) error {
	if !errors.Is(err, action.ErrKilled) {
		return err
	}
	peak, peakErr := action.PeakMegabytes()
	return errors.Join(fmt.Errorf("%w, while %s. It had taken %d MB. Set compile_memory_mb on this target, or raise it, so that Bazel runs "+
		"fewer such actions at once. On a remote worker, ask for more memory in exec_properties", err, strings.ToLower(doing[:1])+doing[1:], peak), peakErr)
}

// writePeak writes a byte for each megabyte. Bazel's execution log has the size of every output, even one that stays
// on a remote worker, so the report needs nothing else.
func writePeak(j *job, path string) error {
	peak, err := action.PeakMegabytes()
	if err != nil {
		return err
	}
	return os.WriteFile(j.Output(path), bytes.Repeat([]byte{'#'}, peak), 0o666)
}
