package clang

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
)

const searchWindow = 1 << 16

// fileHas reports whether the file has the word.
func fileHas(path, word string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for reader := bufio.NewReaderSize(file, searchWindow); ; {
		window, err := reader.Peek(searchWindow)
		switch {
		case bytes.Contains(window, []byte(word)):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		_, _ = reader.Discard(len(window) - len(word)) // These bytes are buffered.
	}
}

// fileEnd returns the file's last bytes, or all of them if there are fewer than length.
func fileEnd(path string, length int64) ([]byte, error) {
	file, size, err := action.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	end := make([]byte, min(size, length))
	_, err = file.ReadAt(end, size-int64(len(end)))
	return end, err
}
