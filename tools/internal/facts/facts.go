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

// ReadStep returns the Step at path.
func ReadStep(path string) (*Step, error) {
	step := &Step{}
	return step, Read(path, step)
}
