// Package facts holds the messages that pass between actions.
package facts

//go:generate protoc --go_out=. --go_opt=paths=source_relative facts.proto

import (
	"fmt"
	"os"

	"google.golang.org/protobuf/proto"
)

// Read fills message from the file at path.
func Read(path string, message proto.Message) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := proto.Unmarshal(data, message); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Write stores message. Equal messages give equal bytes, which is what lets Bazel skip later actions.
func Write(path string, message proto.Message) error {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

// ReadFlags returns the flags of the Step at path.
func ReadFlags(path string) ([]string, error) {
	var step Step
	err := Read(path, &step)
	return step.GetFlags(), err
}

// WriteFlags stores flags as a Step.
func WriteFlags(path string, flags []string) error {
	return Write(path, &Step{Flags: flags})
}
