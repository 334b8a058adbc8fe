package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// bazel runs commands where the user did, so that relative target patterns mean what they expect.
type bazel struct {
	program, dir string
	stderr       io.Writer
}

// The exit statuses of `build --keep_going` and `query --keep_going` when only some targets failed.
const (
	buildFailed  = 1
	queryPartial = 3
)

// run reports whether Bazel exited with the status that is tolerated. Any other failure is an error.
func (b bazel) run(tolerated int, args ...string) (stdout []byte, incomplete bool, err error) {
	cmd := exec.Command(b.program, args...)
	cmd.Dir, cmd.Stderr = b.dir, b.stderr
	stdout, err = cmd.Output()
	var exit *exec.ExitError
	switch {
	case err == nil:
		return stdout, false, nil
	case !errors.As(err, &exit):
		return nil, false, fmt.Errorf("cannot run Bazel: %w; name it with --bazel=PATH", err)
	case exit.ExitCode() == tolerated:
		return stdout, true, nil
	}
	return nil, false, fmt.Errorf("bazel %s failed with %w", args[0], err)
}

// decodeAll reads JSON values that follow one another.
func decodeAll[T any](reader io.Reader) ([]T, error) {
	var values []T
	for decoder := json.NewDecoder(reader); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("cannot read what Bazel wrote: %w", err)
		}
		values = append(values, value)
	}
	return values, nil
}
